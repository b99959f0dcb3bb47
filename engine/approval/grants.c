#include "engine/approval/grants.h"

#include "engine/approval/grant_rows.h"
#include "engine/approval/live/request_state.h"
#include "engine/approval/sessions.h"
#include "engine/store/database.h"
#include "engine/store/masking/secrets.h"

static bool holds_key(const Grants *grants, const char *key)
{
    for (size_t i = 0; i < grants->count; i++) {
        if (str_equal(grants->items[i].terms.key, key)) {
            return true;
        }
    }
    return false;
}

bool grants_find(Store *store, Arena *arena, const char *workspace, const char *session,
                 const Strings *keys, Grants *found, Error *error)
{
    if (!transaction_begin_read(store, error)) {
        return false;
    }
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < keys->count; i++) {
        succeeded =
            holds_key(found, keys->items[i]) ||
            grants_find_by_key(store, arena, workspace, session, keys->items[i], found, error);
    }
    return transaction_end(store, succeeded, error);
}

bool grants_list(Store *store, Arena *arena, Grants *grants, Error *error)
{
    /* What the owner has seen to be gone must not come back with a clock that is set back. */
    bool saw_idle = false;
    return grants_read_all(store, arena, grants, &saw_idle, error) &&
           (!saw_idle || sweep_now(store, error));
}

bool grants_add(Store *store, Grant *grant, Answerer by, Error *error)
{
    if (grant->scope != SCOPE_PERMANENT && (grant->scope != SCOPE_SESSION || !grant->session)) {
        return error_set(error, "a grant must be permanent, or for a named session");
    }
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Grant stored = *grant;
    stored.session = grant->scope == SCOPE_SESSION ? grant->session : NULL;
    stored.terms.pattern =
        mask_prose(masker_new(scratch, &store->host->environment), grant->terms.pattern);
    if (!transaction_begin_write(store, error)) {
        return false;
    }
    bool ended = false;
    const bool added =
        (!stored.session || session_touch(store, scratch, stored.session, &ended, error)) &&
        grant_insert(store, scratch, &stored, by, 0, error);
    if (!transaction_end(store, added, error)) {
        return false;
    }
    grant->id = stored.id;
    grant->created_ms = stored.created_ms;
    requests_wake_all(store, scratch);
    if (ended) {
        sessions_clean_up(store, scratch);
    }
    return true;
}

bool grants_revoke(Store *store, int64_t id, Answerer by, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    return transaction_begin_write(store, error) &&
           transaction_end(store, grant_revoke(store, scratch, id, by, error), error);
}

bool grants_use(Store *store, const GrantIds *ids, Error *error)
{
    return transaction_begin_write(store, error) &&
           transaction_end(store, grants_count_use(store, ids, error), error);
}
