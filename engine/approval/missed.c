#include "engine/approval/missed.h"

#include "engine/approval/grant_rows.h"
#include "engine/base/clock.h"
#include "engine/policy/policy.h"

#include <inttypes.h>

/* The console reads the list at every change to the store, so each step is bounded. */
enum {
    WINDOW_REQUESTS = 3000,
    WINDOW_MS = 7 * 24 * 60 * 60 * MS_PER_SECOND,
    MOST_EXPIRED = 200,
    MOST_MISSES = 20,
    MOST_SEQUELS = 4,
};

typedef struct {
    Miss miss;
    bool settled;  /* its latest request has been dealt with */
    bool complete; /* an earlier one was dismissed, which ends the count */
} Group;

typedef VECTOR(Group) Groups;

static bool includes_all(const CapSet *held, const CapSet *needs)
{
    for (size_t i = 0; i < needs->count; i++) {
        bool included = capset_has(held, needs->items[i].kind, needs->items[i].value);
        for (size_t k = 0; !included && k < held->count; k++) {
            included = capability_includes(&held->items[k], &needs->items[i]);
        }
        if (!included) {
            return false;
        }
    }
    return true;
}

static Group *group_of(const Groups *groups, const Record *record)
{
    for (size_t i = 0; i < groups->count; i++) {
        const Record *other = &groups->items[i].miss.latest;
        if (str_equal(other->command, record->command) &&
            str_equal(other->workspace, record->workspace) &&
            includes_all(&other->diff, &record->diff) &&
            includes_all(&record->diff, &other->diff)) {
            return &groups->items[i];
        }
    }
    return NULL;
}

static bool load_groups(Store *store, Arena *arena, Groups *groups, Error *error)
{
    const Query ids = QUERY(store, error,
                            "SELECT id FROM requests WHERE id > (SELECT max(id) FROM requests) - ?"
                            " AND outcome = 'expired' AND time > ? ORDER BY id DESC LIMIT ?",
                            sql_number(WINDOW_REQUESTS), sql_number(clock_wall_ms() - WINDOW_MS),
                            sql_number(MOST_EXPIRED));
    StoredRequests found = {0};
    if (!request_load_all(store, ids, arena, &found, error)) {
        return false;
    }
    for (size_t i = 0; i < found.count; i++) {
        const StoredRequest request = found.items[i];
        if (request.record.altered || request.record.unused ||
            request.record.outcome != OUTCOME_EXPIRED) {
            continue;
        }
        Group *group = group_of(groups, &request.record);
        if (!group) {
            VECTOR_PUSH(arena, groups, (Group){{request.record, 1}, request.dismissed, false});
            continue;
        }
        group->complete = group->complete || request.dismissed;
        group->miss.count += !group->complete;
    }
    return true;
}

/* Sets `settled` if the same request came again, and ran or was denied. */
static bool find_sequel(Store *store, Arena *arena, const Record *missed, bool *settled,
                        Error *error)
{
    Numbers ids = {0};
    if (!query_all(QUERY(store, error,
                         "SELECT id FROM requests WHERE id > ? AND command = ? AND outcome IN"
                         " ('running', 'success', 'timeout', 'denied') ORDER BY id LIMIT ?",
                         sql_number(missed->id), sql_text(missed->command),
                         sql_number(MOST_SEQUELS)),
                   arena, &ids)) {
        return false;
    }
    for (size_t i = 0; !*settled && i < ids.count; i++) {
        StoredRequest request;
        if (!request_load(store, arena, ids.items[i], &request, error)) {
            return false;
        }
        CapSet had = request.record.capabilities.access;
        capset_add_all(arena, &had, &request.record.diff);
        *settled = str_equal(request.record.workspace, missed->workspace) &&
                   includes_all(&had, &missed->diff);
    }
    return true;
}

static bool is_granted(const Grants *grants, const Record *missed, const GrantTerms *offer)
{
    for (size_t i = 0; i < grants->count; i++) {
        const GrantTerms *terms = &grants->items[i].terms;
        if (grants->items[i].created_ms >= missed->time_ms && str_equal(terms->key, offer->key) &&
            terms->level >= offer->level && (!offer->rule || str_equal(terms->rule, offer->rule)) &&
            includes_all(&terms->capabilities, &offer->capabilities)) {
            return true;
        }
    }
    return false;
}

/* Sets `settled` if grants made since would let it run. */
static bool find_cover(Store *store, Arena *arena, const Record *missed, bool *settled,
                       Error *error)
{
    const GrantTerms trust = policy_trust_terms(arena, store->salt);
    Strings keys = STRINGS(arena, trust.key);
    for (size_t i = 0; i < missed->offers.count; i++) {
        strings_push(arena, &keys, missed->offers.items[i].key);
    }
    Grants grants = {0};
    for (size_t i = 0; i < keys.count; i++) {
        if (!grants_find_by_key(store, arena, missed->grant_owner, missed->session, keys.items[i],
                                &grants, error)) {
            return false;
        }
    }
    bool covered = missed->offers.count > 0;
    for (size_t i = 0; covered && i < missed->offers.count; i++) {
        covered = is_granted(&grants, missed, &missed->offers.items[i]);
    }
    const bool merely_new = !missed->tool && missed->reasons.count == 1 &&
                            strings_contain(&missed->reasons, "first_execution");
    *settled = covered || (merely_new && is_granted(&grants, missed, &trust));
    return true;
}

static bool load_misses(Store *store, Arena *arena, Misses *misses, Error *error)
{
    Groups groups = {0};
    if (!load_groups(store, arena, &groups, error)) {
        return false;
    }
    for (size_t i = 0; i < groups.count && misses->count < MOST_MISSES; i++) {
        Group *group = &groups.items[i];
        const Record *latest = &group->miss.latest;
        if ((!group->settled && !find_cover(store, arena, latest, &group->settled, error)) ||
            (!group->settled && !find_sequel(store, arena, latest, &group->settled, error))) {
            return false;
        }
        if (!group->settled) {
            VECTOR_PUSH(arena, misses, group->miss);
        }
    }
    return true;
}

bool missed_list(Store *store, Arena *arena, Misses *misses, Error *error)
{
    return transaction_begin_read(store, error) &&
           transaction_end(store, load_misses(store, arena, misses, error), error);
}

bool request_dismiss(Store *store, Arena *arena, const StoredRequest *request, Error *error)
{
    const Record *record = &request->record;
    if (record->altered || record->outcome != OUTCOME_EXPIRED) {
        return error_set(error, "request #%" PRId64 " was not missed", record->id);
    }
    if (request->dismissed) {
        return true;
    }
    json_t *fields = json_new_object(arena);
    json_put_string(arena, fields, "outcome", OUTCOME_NAMES[record->outcome]);
    json_put_bool(arena, fields, FIELD_DISMISSED, true);
    return request_change(store, arena, record->id, EVENT_DISMISSED, fields, error);
}

bool missed_dismiss(Store *store, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    StoredRequest request;
    return transaction_begin_write(store, error) &&
           transaction_end(store,
                           request_load(store, scratch, id, &request, error) &&
                               request_dismiss(store, scratch, &request, error),
                           error);
}
