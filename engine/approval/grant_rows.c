#include "engine/approval/grant_rows.h"

#include "engine/approval/lifetimes.h"
#include "engine/base/clock.h"
#include "engine/store/events.h"
#include "engine/store/record_form.h"

#include <inttypes.h>

/* A revoked grant that is copied back into the table still has its signature. */
#define SELECT_GRANTS                                                                              \
    "SELECT id, event, time, uses, last_used, workspace, session, mac, terms,"                     \
    " (SELECT last_seen FROM sessions WHERE name = session) FROM grants"                           \
    " WHERE NOT EXISTS (SELECT 1 FROM events WHERE kind = 'revoked' AND previous = event) "
#define SELECT_GRANTS_BY_KEY SELECT_GRANTS "AND workspace = ? AND key = ? ORDER BY id"

enum { ID, EVENT, TIME, USES, LAST_USED, WORKSPACE, SESSION, MAC, TERMS, LAST_SEEN };

static Signature sign_grant(const Store *store, const Grant *grant, int64_t event,
                            const char *terms)
{
    return KEY_SIGN(&store->key, "grant", signed_number(grant->id), signed_number(event),
                    signed_number(grant->created_ms), signed_string(grant->workspace),
                    signed_string(grant->session), signed_string(terms));
}

/* False when the row is not signed. */
static bool grant_from_row(const Query *query, Arena *arena, Grant *grant)
{
    *grant = (Grant){
        .id = query_number(query, ID),
        .session = query_copy(query, arena, SESSION),
        .workspace = query_copy(query, arena, WORKSPACE),
        .created_ms = query_number(query, TIME),
        .uses = query_number(query, USES),
        .last_used_ms = query_number(query, LAST_USED),
    };
    grant->scope = grant->session ? SCOPE_SESSION : SCOPE_PERMANENT;
    const char *terms = query_text(query, TERMS);
    const Signature expected = sign_grant(query->store, grant, query_number(query, EVENT), terms);
    const Signature stored = query_signature(query, MAC);
    if (!signature_equal(&expected, &stored)) {
        return false;
    }
    json_auto_t *fields = json_loads(terms, 0, NULL);
    grant->terms = terms_from_stored(arena, fields);
    return true;
}

/* Appends the grants in force, and sets `saw_idle` if it passes over one of an idle session. */
static bool read_grants(Query query, Arena *arena, Grants *grants, bool *saw_idle)
{
    const int64_t now = clock_wall_ms();
    while (query_next(&query)) {
        Grant grant;
        if (!grant_from_row(&query, arena, &grant)) {
            continue;
        }
        if (grant.session && session_is_idle(query_number(&query, LAST_SEEN), now)) {
            *saw_idle = true;
        } else {
            VECTOR_PUSH(arena, grants, grant);
        }
    }
    return query_end(&query);
}

bool grants_find_by_key(Store *store, Arena *arena, const char *workspace, const char *session,
                        const char *key, Grants *found, Error *error)
{
    /* Most look-ups find nothing, and this is much cheaper to prepare than the whole question. */
    int64_t any = 0;
    if (!query_one(QUERY(store, error, "SELECT 1 FROM grants WHERE workspace = ? AND key = ?",
                         sql_text(workspace), sql_text(key)),
                   &any)) {
        return false;
    }
    Grants candidates = {0};
    if (any &&
        !read_grants(QUERY(store, error, SELECT_GRANTS_BY_KEY, sql_text(workspace), sql_text(key)),
                     arena, &candidates, &(bool){false})) {
        return false;
    }
    for (size_t i = 0; i < candidates.count; i++) {
        const Grant *grant = &candidates.items[i];
        /* The key in the index is not signed; the one in the terms is. */
        if (str_equal(grant->terms.key, key) &&
            (!grant->session || str_equal(grant->session, session))) {
            VECTOR_PUSH(arena, found, *grant);
        }
    }
    return true;
}

bool grants_read_all(Store *store, Arena *arena, Grants *grants, bool *saw_idle, Error *error)
{
    return read_grants(QUERY(store, error, SELECT_GRANTS "ORDER BY id"), arena, grants, saw_idle);
}

static const char *terms_text(Arena *arena, const GrantTerms *terms)
{
    json_auto_t *fields = terms_to_stored(arena, terms);
    return json_line(arena, fields);
}

static json_t *describe_change(Arena *arena, int64_t id, Answerer by)
{
    json_t *body = json_new_object(arena);
    json_put_number(arena, body, "grant", id);
    json_put_string(arena, body, "by", ANSWERER_NAMES[by]);
    return body;
}

static bool store_grant(Store *store, Arena *arena, Grant *grant, Answerer by, int64_t request,
                        Error *error)
{
    if (!counter_get(store, COUNTER_LAST_GRANT, &grant->id, error) ||
        !counter_set(store, COUNTER_LAST_GRANT, ++grant->id, error)) {
        return false;
    }
    json_t *body = describe_change(arena, grant->id, by);
    json_put_number(arena, body, "request", request);
    json_put_string(arena, body, "workspace", grant->workspace);
    json_put_string(arena, body, "session", grant->session);
    json_put(arena, body, "terms", terms_to_stored(arena, &grant->terms));
    Event event = {.kind = EVENT_GRANTED};
    if (!event_append(store, arena, &event, body, error)) {
        return false;
    }
    grant->created_ms = event.time_ms;
    const char *terms = terms_text(arena, &grant->terms);
    const Signature mac = sign_grant(store, grant, event.seq, terms);
    return query_run(QUERY(store, error,
                           "REPLACE INTO grants (id, event, time, uses, last_used, workspace, key,"
                           " session, mac, terms) VALUES (?, ?, ?, 0, 0, ?, ?, ?, ?, ?)",
                           sql_number(grant->id), sql_number(event.seq), sql_number(event.time_ms),
                           sql_text(grant->workspace), sql_text(grant->terms.key),
                           sql_text(grant->session), sql_signature(&mac), sql_text(terms)));
}

bool grant_insert(Store *store, Arena *arena, Grant *grant, Answerer by, int64_t request,
                  Error *error)
{
    Grants existing = {0};
    if (!grants_find_by_key(store, arena, grant->workspace, grant->session, grant->terms.key,
                            &existing, error)) {
        return false;
    }
    const char *terms = terms_text(arena, &grant->terms);
    for (size_t i = 0; i < existing.count; i++) {
        const Grant *other = &existing.items[i];
        if (other->scope == grant->scope && str_equal(terms_text(arena, &other->terms), terms)) {
            grant->id = other->id;
            grant->created_ms = other->created_ms;
            return true;
        }
    }
    return store_grant(store, arena, grant, by, request, error);
}

bool grants_count_use(Store *store, const GrantIds *ids, Error *error)
{
    for (size_t i = 0; ids && i < ids->count; i++) {
        if (!query_run(QUERY(store, error,
                             "UPDATE grants SET uses = uses + 1, last_used = ? WHERE id = ?",
                             sql_number(clock_wall_ms()), sql_number(ids->items[i])))) {
            return false;
        }
        if (sqlite3_changes(store->database) == 0) {
            return error_set(error, "grant #%" PRId64 " has just been revoked; ask again",
                             ids->items[i]);
        }
    }
    return true;
}

bool grant_revoke(Store *store, Arena *arena, int64_t id, Answerer by, Error *error)
{
    Event event = {.kind = EVENT_REVOKED};
    if (!query_one(QUERY(store, error, "SELECT event FROM grants WHERE id = ?", sql_number(id)),
                   &event.previous) ||
        !query_run(QUERY(store, error, "DELETE FROM grants WHERE id = ?", sql_number(id)))) {
        return false;
    }
    if (sqlite3_changes(store->database) == 0) {
        return error_set(error, "there is no grant #%" PRId64, id);
    }
    return event_append(store, arena, &event, describe_change(arena, id, by), error);
}

bool grants_revoke_session(Store *store, Arena *arena, const char *session, Answerer by,
                           size_t *revoked, Error *error)
{
    Numbers ids = {0};
    bool succeeded =
        query_all(QUERY(store, error, "SELECT id FROM grants WHERE session = ?", sql_text(session)),
                  arena, &ids);
    for (size_t i = 0; succeeded && i < ids.count; i++) {
        succeeded = grant_revoke(store, arena, ids.items[i], by, error);
    }
    *revoked = ids.count;
    return succeeded;
}
