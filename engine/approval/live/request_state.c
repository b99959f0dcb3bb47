#include "engine/approval/live/request_state.h"

#include "engine/store/wake_fifo.h"

#include <inttypes.h>

const char *request_fifo(const Store *store, Arena *arena, int64_t id)
{
    return str_format(arena, "%s/%" PRId64, store->requesters, id);
}

const char *request_file(const Store *store, Arena *arena, int64_t id, const char *ending)
{
    return str_format(arena, "%s.%s", request_fifo(store, arena, id), ending);
}

bool requests_live(Store *store, Arena *arena, Numbers *ids, Error *error)
{
    return query_all(QUERY(store, error, "SELECT id FROM requests WHERE " IS_LIVE " ORDER BY id"),
                     arena, ids);
}

bool requests_of_session(Store *store, Arena *arena, const char *session, Records *live,
                         Error *error)
{
    const Query ids =
        QUERY(store, error, "SELECT id FROM requests WHERE " IS_LIVE " AND session = ?",
              sql_text(session));
    return request_load_records(store, ids, arena, live, error);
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

bool request_is_waiting(const StoredRequest *request)
{
    return request->genuine && request->record.outcome == OUTCOME_PENDING && !request->approved &&
           !request->previewed;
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
    if (!request_is_waiting(request)) {
        return error_set(error, "request #%" PRId64 " is not waiting: %s", id,
                         why_not_waiting(request));
    }
    return !request->reserved_by ||
           error_set(error, "the preview of request #%" PRId64 " is being applied", id);
}
