#include "engine/approval/live/reap.h"

#include "engine/approval/lifetimes.h"
#include "engine/approval/live/background.h"
#include "engine/approval/live/live.h"
#include "engine/approval/live/previewing.h"
#include "engine/approval/live/request_state.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/store/record_form.h"
#include "engine/store/wake_fifo.h"

#include <stdlib.h>

enum { DECIMAL = 10 };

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
    Records live = {0};
    bool released = requests_of_session(store, arena, session, &live, error);
    for (size_t i = 0; released && i < live.count; i++) {
        released =
            !live.items[i].held_until_ms || end_dead_request(store, arena, live.items[i].id, error);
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
