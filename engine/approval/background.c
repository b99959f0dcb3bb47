#include "engine/approval/background.h"

#include "engine/approval/live.h"
#include "engine/store/requests.h"

static bool list_live(Store *store, Arena *arena, const char *session, Records *live, Error *error)
{
    Numbers ids = {0};
    if (!query_all(QUERY(store, error, "SELECT id FROM requests WHERE " IS_LIVE " AND session = ?",
                         sql_text(session)),
                   arena, &ids)) {
        return false;
    }
    for (size_t i = 0; i < ids.count; i++) {
        StoredRequest request;
        if (!request_load(store, arena, ids.items[i], &request, error)) {
            return false;
        }
        VECTOR_PUSH(arena, live, request.record);
    }
    return true;
}

static bool runs_in_background(const Record *record)
{
    return record->outcome == OUTCOME_RUNNING && record->capabilities.background;
}

bool background_stop_all(Store *store, Arena *arena, const char *session, Error *error)
{
    Records live = {0};
    if (!list_live(store, arena, session, &live, error)) {
        return false;
    }
    for (size_t i = 0; i < live.count; i++) {
        if (runs_in_background(&live.items[i])) {
            (void)live_order_stop(store, live.items[i].id); /* it may just have ended */
        }
    }
    return true;
}

bool background_session_is_busy(Store *store, Arena *arena, const char *session, bool *busy,
                                Error *error)
{
    Records live = {0};
    *busy = false;
    if (!list_live(store, arena, session, &live, error)) {
        return false;
    }
    for (size_t i = 0; i < live.count; i++) {
        *busy = *busy || !runs_in_background(&live.items[i]);
    }
    return true;
}
