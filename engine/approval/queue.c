#include "engine/approval/queue.h"

#include "engine/approval/background.h"
#include "engine/approval/claim.h"
#include "engine/approval/live.h"
#include "engine/approval/previewing.h"
#include "engine/approval/steps.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/store/masking/secrets.h"
#include "engine/store/record_form.h"
#include "engine/store/wake_fifo.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DECIMAL = 10 };

const char *request_fifo(const Store *store, Arena *arena, int64_t id)
{
    return str_format(arena, "%s/%" PRId64, store->requesters, id);
}

bool requests_live(Store *store, Arena *arena, Numbers *ids, Error *error)
{
    return query_all(QUERY(store, error, "SELECT id FROM requests WHERE " IS_LIVE " ORDER BY id"),
                     arena, ids);
}

void requests_wake_all(Store *store, Arena *arena)
{
    Numbers ids = {0};
    Error unreported; /* the grant is made; a waiter that misses it can still be answered */
    if (requests_live(store, arena, &ids, &unreported)) {
        for (size_t i = 0; i < ids.count; i++) {
            wake_fifo_notify(request_fifo(store, arena, ids.items[i]));
        }
    }
}

static bool find_dead(Store *store, Arena *arena, Numbers *live, Numbers *dead, Error *error)
{
    if (!requests_live(store, arena, live, error)) {
        return false;
    }
    for (size_t i = 0; i < live->count; i++) {
        if (!wake_fifo_is_abandoned(request_fifo(store, arena, live->items[i]))) {
            continue;
        }
        StoredRequest request;
        if (!request_load(store, arena, live->items[i], &request, error)) {
            return false;
        }
        if (!hold_is_current(request.record.held_until_ms, clock_wall_ms())) {
            VECTOR_PUSH(arena, dead, live->items[i]);
        }
    }
    return true;
}

static bool end_dead_request(Store *store, Arena *arena, int64_t id, Error *error)
{
    StoredRequest request;
    if (!request_load(store, arena, id, &request, error)) {
        return false;
    }
    Record *record = &request.record;
    if (record->held_until_ms) {
        record->outcome = OUTCOME_EXPIRED;
        record->message = "it was approved, but the agent never ran it";
    } else if (outcome_is_live(record->outcome)) { /* else only the index says so: keep the truth */
        record->outcome = OUTCOME_INTERRUPTED;
        record->message = "the process that made the request died";
    }
    live_withdraw(store, id);
    previewing_withdraw(store, id);
    background_withdraw(store, arena, record);
    wake_fifo_remove(request_fifo(store, arena, id));
    return request_change(store, arena, id, EVENT_ENDED, record_end_to_stored(arena, record),
                          error);
}

bool requests_release(Store *store, Arena *arena, const char *session, Error *error)
{
    Numbers ids = {0};
    bool released =
        query_all(QUERY(store, error, "SELECT id FROM requests WHERE " IS_LIVE " AND session = ?",
                        sql_text(session)),
                  arena, &ids);
    for (size_t i = 0; released && i < ids.count; i++) {
        StoredRequest request;
        released =
            request_load(store, arena, ids.items[i], &request, error) &&
            (!request.record.held_until_ms || end_dead_request(store, arena, ids.items[i], error));
    }
    return released;
}

static bool is_among(const Numbers *ids, int64_t id)
{
    for (size_t i = 0; i < ids->count; i++) {
        if (ids->items[i] == id) {
            return true;
        }
    }
    return false;
}

/* What a process left that died before its request was stored, or just after it had ended. The name
 * of each file beside a wake FIFO begins with the request's id. */
static void remove_strays(const Store *store, Arena *arena, const Numbers *live)
{
    Strings names = {0};
    Error postponed;
    const bool listed = directory_list(arena, store->requesters, &names, &postponed);
    for (size_t i = 0; listed && i < names.count; i++) {
        const int64_t id = strtoll(names.items[i], NULL, DECIMAL);
        if (!is_among(live, id) && wake_fifo_is_abandoned(request_fifo(store, arena, id))) {
            wake_fifo_remove(path_join(arena, store->requesters, names.items[i]));
        }
    }
}

bool requests_reap(Store *store, Arena *arena, Error *error)
{
    Numbers live = {0};
    Numbers dead = {0};
    bool reaped = find_dead(store, arena, &live, &dead, error);
    if (reaped) {
        remove_strays(store, arena, &live);
    }
    for (size_t i = 0; reaped && i < dead.count; i++) {
        reaped = end_dead_request(store, arena, dead.items[i], error);
    }
    return reaped;
}

bool queue_reap(Store *store, Error *error)
{
    /* Look first without the write lock: usually there is nothing to do. */
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Numbers dead = {0};
    if (!find_dead(store, scratch, &(Numbers){0}, &dead, error)) {
        return false;
    }
    return dead.count == 0 || (transaction_begin_write(store, error) &&
                               transaction_end(store, requests_reap(store, scratch, error), error));
}

static bool is_waiting(const StoredRequest *request)
{
    return request->genuine && request->record.outcome == OUTCOME_PENDING && !request->approved &&
           !request->previewed;
}

static bool load_waiting(Store *store, Arena *arena, Records *pending, Error *error)
{
    const Query ids =
        QUERY(store, error,
              "SELECT id FROM requests WHERE " IS_LIVE " AND outcome = 'pending' ORDER BY id");
    StoredRequests found = {0};
    if (!request_load_all(store, ids, arena, &found, error)) {
        return false;
    }
    for (size_t i = 0; i < found.count; i++) {
        const StoredRequest request = found.items[i];
        if (is_waiting(&request)) {
            VECTOR_PUSH(arena, pending, request.record);
        }
    }
    return true;
}

bool queue_pending(Store *store, Arena *arena, Records *pending, Error *error)
{
    return queue_reap(store, error) && transaction_begin_read(store, error) &&
           transaction_end(store, load_waiting(store, arena, pending, error), error);
}

static const char *why_not_waiting(const StoredRequest *request)
{
    if (!request->genuine) {
        return "its record was altered; run `bailiff audit verify`";
    }
    if (request->previewed) {
        return "its preview has been applied";
    }
    switch (request->record.outcome) {
    case OUTCOME_PENDING:
        return "it has already been approved";
    case OUTCOME_RUNNING:
        return "it is already running";
    case OUTCOME_DENIED:
        return "it has already been denied";
    case OUTCOME_EXPIRED:
        return "it has expired";
    case OUTCOME_INTERRUPTED:
        return "it was interrupted";
    default:
        return "it has already ended";
    }
}

bool request_check_waiting(const StoredRequest *request, Error *error)
{
    const int64_t id = request->record.id;
    if (!is_waiting(request)) {
        return error_set(error, "request #%" PRId64 " is not waiting: %s", id,
                         why_not_waiting(request));
    }
    return !request->reserved_by ||
           error_set(error, "the preview of request #%" PRId64 " is being applied", id);
}

static bool lasts(const Answer *answer)
{
    return answer->approved && (answer->scope == SCOPE_SESSION || answer->scope == SCOPE_PERMANENT);
}

static bool check_answer(const StoredRequest *request, const Answer *answer, Error *error)
{
    const Record *record = &request->record;
    if (!request_check_waiting(request, error)) {
        return false;
    }
    if (answer->approved && record->decision == DECISION_ESCALATE && !answer->confirmed) {
        return error_set(error, "request #%" PRId64 " is an escalation; approve it with --confirm",
                         record->id);
    }
    if (lasts(answer) && record->offers.count == 0) {
        return error_set(error, "request #%" PRId64 " can only be approved once", record->id);
    }
    return true;
}

/* Sets `ended` as session_touch() does. */
static bool grant_offers(Store *store, Arena *arena, const Record *record, bool *ended,
                         Error *error)
{
    bool granted = session_touch(store, arena, record->session, ended, error);
    for (size_t i = 0; granted && i < record->offers.count; i++) {
        Grant grant = {
            .scope = record->scope,
            .session = record->scope == SCOPE_SESSION ? record->session : NULL,
            .workspace = record->grant_owner,
            .terms = record->offers.items[i],
        };
        granted = grant_insert(store, arena, &grant, record->answered_by, record->id, error);
    }
    return granted;
}

/* Before the commit, so that no crash can leave an answer stored and its requester asleep. */
static void announce_answer(const Store *store, Arena *arena, const Record *record)
{
    wake_fifo_notify(request_fifo(store, arena, record->id));
    if (record->during) {
        wake_fifo_notify(request_fifo(store, arena, record->during));
    }
}

static bool store_answer(Store *store, Arena *arena, int64_t id, const Answer *answer, Error *error)
{
    StoredRequest request;
    if (!request_load(store, arena, id, &request, error) ||
        !check_answer(&request, answer, error) ||
        !narrowing_check(arena, &request.record, &answer->narrowing, error)) {
        return false;
    }
    Record *record = &request.record;
    record->answered_by = answer->by;
    if (answer->approved) {
        record->scope = lasts(answer) ? answer->scope : SCOPE_ONCE;
    } else {
        record->outcome = OUTCOME_DENIED;
        record->message = mask_prose(masker_new(arena, &store->host->environment), answer->message);
    }
    json_t *fields = record_answer_to_stored(arena, record);
    if (answer->approved) {
        json_put_string(arena, fields, FIELD_APPROVED, request.asked);
        record->offers = narrowed_offers(arena, record, &answer->narrowing);
    }
    if (answer->approved && answer->narrowing.withheld.count > 0) {
        json_put(arena, fields, FIELD_WITHHELD, capset_to_json(arena, &answer->narrowing.withheld));
    }
    announce_answer(store, arena, record);
    /* This request is live, so touching its session cannot end it. */
    return request_change(store, arena, id, EVENT_ANSWERED, fields, error) &&
           (!lasts(answer) || grant_offers(store, arena, record, &(bool){false}, error));
}

bool queue_answer(Store *store, int64_t id, const Answer *answer, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    if (!queue_reap(store, error) || !transaction_begin_write(store, error) ||
        !transaction_end(store, store_answer(store, scratch, id, answer, error), error)) {
        return false;
    }
    if (!answer->approved) {
        wake_fifo_remove(request_fifo(store, scratch, id)); /* the request has ended */
    }
    if (lasts(answer)) {
        requests_wake_all(store, scratch);
    }
    return true;
}

const char *queue_why_not_grantable(const Record *record)
{
    if (record->altered) {
        return "Its record was altered; run `bailiff audit verify`.";
    }
    if (record->decision == DECISION_DENY) {
        return "Policy blocked it, and no grant overrides that.";
    }
    if (record->outcome != OUTCOME_EXPIRED && record->outcome != OUTCOME_DENIED) {
        return "Only a request that was missed or denied can be granted afterwards.";
    }
    return record->offers.count == 0
               ? "It could only be allowed once: nothing in it is safe to remember."
               : NULL;
}

static bool store_late_grant(Store *store, Arena *arena, int64_t id, const Answer *answer,
                             bool *ended, Error *error)
{
    StoredRequest request;
    if (!request_load(store, arena, id, &request, error)) {
        return false;
    }
    Record *record = &request.record;
    const char *obstacle = queue_why_not_grantable(record);
    if (obstacle) {
        return error_set(error, "request #%" PRId64 ": %s", id, obstacle);
    }
    if (!lasts(answer)) {
        return error_set(error, "request #%" PRId64 " has ended, so it cannot be allowed once", id);
    }
    if (record->decision == DECISION_ESCALATE && !answer->confirmed) {
        return error_set(error, "request #%" PRId64 " is an escalation, and was not confirmed", id);
    }
    record->scope = answer->scope;
    record->answered_by = answer->by;
    return grant_offers(store, arena, record, ended, error) &&
           (record->outcome != OUTCOME_EXPIRED || request_dismiss(store, arena, &request, error));
}

bool queue_grant_afterwards(Store *store, int64_t id, const Answer *answer, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    bool ended = false;
    if (!transaction_begin_write(store, error) ||
        !transaction_end(store, store_late_grant(store, scratch, id, answer, &ended, error),
                         error)) {
        return false;
    }
    requests_wake_all(store, scratch);
    if (ended) {
        sessions_clean_up(store, scratch);
    }
    return true;
}
