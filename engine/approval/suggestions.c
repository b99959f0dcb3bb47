#include "engine/approval/suggestions.h"

#include "engine/policy/policy.h"
#include "engine/policy/proposal.h"
#include "engine/store/requests.h"

enum { MOST_COMMANDS = 3, LONGEST_COMMAND = 400 };

typedef struct {
    Store *store;
    Arena *arena;
    const Grants *grants;
    const char *trust_key;
    Suggestions candidates;
} Tally;

static const char *dismissal_name(Arena *arena, const Suggestion *suggestion)
{
    return str_format(arena, "dismissed:%s", suggestion->key);
}

static bool is_granted(const Tally *tally, const Record *record, const GrantTerms *offer)
{
    for (size_t i = 0; i < tally->grants->count; i++) {
        const Grant *grant = &tally->grants->items[i];
        if ((str_equal(grant->terms.key, offer->key) ||
             str_equal(grant->terms.key, tally->trust_key)) &&
            str_equal(grant->workspace, record->grant_owner)) {
            return true;
        }
    }
    return false;
}

static Suggestion *candidate_for(Tally *tally, const char *key, const Rule *rule, int64_t time_ms)
{
    Suggestions *candidates = &tally->candidates;
    for (size_t i = 0; i < candidates->count; i++) {
        if (str_equal(candidates->items[i].key, key)) {
            return &candidates->items[i];
        }
    }
    VECTOR_PUSH(
        tally->arena, candidates,
        (Suggestion){.key = str_copy(tally->arena, key), .rule = *rule, .last_ms = time_ms});
    return &candidates->items[candidates->count - 1];
}

static void count_approval(Tally *tally, const Record *record, const GrantTerms *offer)
{
    Arena *arena = tally->arena;
    Rule rule;
    if (!proposal_from_offer(arena, store_salt(tally->store), offer, &rule) ||
        is_granted(tally, record, offer)) {
        return;
    }
    Suggestion *candidate = candidate_for(tally, offer->key, &rule, record->time_ms);
    candidate->approvals++;
    strings_push_unique(arena, &candidate->workspaces, str_copy(arena, record->grant_owner));
    if (candidate->commands.count < MOST_COMMANDS) {
        strings_push_unique(arena, &candidate->commands,
                            str_format(arena, "%.*s", LONGEST_COMMAND, record->command));
    }
}

/* The index only narrows the search. What counts is what the signed events say. */
static bool count_request(Tally *tally, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(tally->arena);
    StoredRequest request;
    if (!request_load(tally->store, scratch, id, &request, error)) {
        return false;
    }
    const Record *record = &request.record;
    const bool counts = request.genuine && !record->altered && !record->tool &&
                        record->grant_owner && record->scope == SCOPE_ONCE &&
                        record->decision == DECISION_ASK && record->risk != RISK_DANGEROUS;
    for (size_t i = 0; counts && i < record->offers.count; i++) {
        count_approval(tally, record, &record->offers.items[i]);
    }
    return true;
}

static bool count_recent(Tally *tally, Error *error)
{
    Numbers ids = {0};
    bool read =
        query_all(QUERY(tally->store, error,
                        "SELECT id FROM requests WHERE id > (SELECT max(id) FROM requests) - ?"
                        " AND decision = 'ask' AND outcome NOT IN ('pending', 'denied', 'expired')"
                        " ORDER BY id DESC",
                        sql_number(SUGGESTION_WINDOW)),
                  tally->arena, &ids);
    for (size_t i = 0; read && i < ids.count; i++) {
        read = count_request(tally, ids.items[i], error);
    }
    return read;
}

bool suggestions_list(Store *store, Arena *arena, const Rules *rules, const Grants *grants,
                      Suggestions *suggestions, Error *error)
{
    Tally tally = {store, arena, grants, policy_trust_terms(arena, store_salt(store)).key, {0}};
    if (!transaction_begin_read(store, error) ||
        !transaction_end(store, count_recent(&tally, error), error)) {
        return false;
    }
    for (size_t i = 0; i < tally.candidates.count; i++) {
        AUTO_ARENA Arena *scratch = arena_child(arena);
        const Suggestion *candidate = &tally.candidates.items[i];
        if (candidate->approvals < SUGGESTION_APPROVALS ||
            proposal_is_ruled(scratch, &candidate->rule, rules)) {
            continue;
        }
        int64_t dismissed = 0;
        if (!counter_get(store, dismissal_name(scratch, candidate), &dismissed, error)) {
            return false;
        }
        if (!dismissed) {
            VECTOR_PUSH(arena, suggestions, *candidate);
        }
    }
    return true;
}

bool suggestion_dismiss(Store *store, const Suggestion *suggestion, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    const char *name = dismissal_name(scratch, suggestion);
    return transaction_begin_write(store, error) &&
           transaction_end(store, counter_set(store, name, 1, error), error);
}
