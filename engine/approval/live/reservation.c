#include "engine/approval/live/reservation.h"

#include "engine/approval/live/previewing.h"
#include "engine/approval/live/reap.h"
#include "engine/approval/live/request_state.h"
#include "engine/store/record_form.h"
#include "engine/store/wake_fifo.h"

#include <inttypes.h>

static bool store_reservation(Store *store, Arena *arena, int64_t id, Answerer by, bool confirmed,
                              Error *error)
{
    StoredRequest request;
    if (!request_load(store, arena, id, &request, error)) {
        return false;
    }
    const Record *record = &request.record;
    if (!request.asked) {
        return true;
    }
    const bool missed =
        !outcome_is_live(record->outcome) && record->answered_by == ANSWERED_BY_NOBODY;
    if (!missed && !request_check_waiting(&request, error)) {
        return false;
    }
    if (record->decision == DECISION_ESCALATE && !confirmed) {
        return error_set(error, "request #%" PRId64 " is an escalation; apply it with --confirm",
                         id);
    }
    if (missed) {
        return true;
    }
    if (previewing_is_ordered(store, id)) {
        return error_set(error, "the preview of request #%" PRId64 " is still under way", id);
    }
    json_t *fields = record_answer_to_stored(arena, record);
    json_put_number(arena, fields, FIELD_RESERVED_BY, by ? by : ANSWERED_BY_CLI);
    return request_change(store, arena, id, EVENT_RESERVED, fields, error);
}

static bool commit_and_notify(Store *store, Arena *arena, int64_t id, bool written, Error *error)
{
    if (!transaction_end(store, written, error)) {
        return false;
    }
    wake_fifo_notify(request_fifo(store, arena, id));
    return true;
}

bool reservation_make(Store *store, int64_t id, Answerer by, bool confirmed, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    return queue_reap(store, error) && transaction_begin_write(store, error) &&
           commit_and_notify(store, scratch, id,
                             store_reservation(store, scratch, id, by, confirmed, error), error);
}

static bool store_conclusion(Store *store, Arena *arena, int64_t id, bool applied, Error *error)
{
    StoredRequest request;
    if (!request_load(store, arena, id, &request, error)) {
        return false;
    }
    if (!request.reserved_by) {
        return true;
    }
    if (applied) {
        request.record.answered_by = request.reserved_by;
        request.record.scope = SCOPE_ONCE;
    }
    json_t *fields = record_answer_to_stored(arena, &request.record);
    json_put_number(arena, fields, FIELD_RESERVED_BY, ANSWERED_BY_NOBODY);
    if (applied) {
        json_put_string(arena, fields, FIELD_PREVIEWED, request.asked);
    }
    return request_change(store, arena, id, applied ? EVENT_ANSWERED : EVENT_RELEASED, fields,
                          error);
}

bool reservation_conclude(Store *store, int64_t id, bool applied, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    return transaction_begin_write(store, error) &&
           commit_and_notify(store, scratch, id,
                             store_conclusion(store, scratch, id, applied, error), error);
}
