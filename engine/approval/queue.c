#include "engine/approval/queue.h"

#include "engine/approval/grant_rows.h"
#include "engine/approval/live/live.h"
#include "engine/approval/live/reap.h"
#include "engine/approval/live/request_state.h"
#include "engine/approval/missed.h"
#include "engine/approval/sessions.h"
#include "engine/store/masking/secrets.h"
#include "engine/store/record_form.h"
#include "engine/store/wake_fifo.h"

#include <inttypes.h>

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
        if (request_is_waiting(&found.items[i])) {
            VECTOR_PUSH(arena, pending, found.items[i].record);
        }
    }
    return true;
}

bool queue_pending(Store *store, Arena *arena, Records *pending, Error *error)
{
    return queue_reap(store, error) && transaction_begin_read(store, error) &&
           transaction_end(store, load_waiting(store, arena, pending, error), error);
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

bool queue_stop(Store *store, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Record record;
    if (!queue_reap(store, error) || !history_get(store, scratch, id, &record, error)) {
        return false;
    }
    if (record.outcome != OUTCOME_RUNNING) {
        return error_set(error, "request #%" PRId64 " is not running: it %s", id,
                         record.outcome == OUTCOME_PENDING ? "has not started" : "has ended");
    }
    return live_order_stop(store, id) || error_errno(error, "cannot reach request #%" PRId64, id);
}
