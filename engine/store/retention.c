#include "engine/store/retention.h"

#include "engine/store/requests.h"
#include "engine/store/retention_clock.h"

enum { EVENTS_PER_STEP = 10000, OUTPUTS_PER_STEP = 64 };

static const int64_t OUTPUT_LIFE_MS = INT64_C(30) * 24 * 60 * 60 * 1000;

/* The start of the chain, which one step removes. */
typedef struct {
    int64_t events;
    int64_t requests;
    int64_t last_event;
    int64_t last_request;
    Signature last_mac;
} Cut;

/* An event goes if it is old, or belongs to a request that has gone. */
static bool find_cut(Store *store, int64_t before_ms, int64_t end, Cut *cut, Error *error)
{
    int64_t first_live = 0;
    if (!counter_get(store, COUNTER_LAST_PRUNED_REQUEST, &cut->last_request, error) ||
        !query_one(QUERY(store, error, "SELECT min(id) FROM requests WHERE " IS_LIVE),
                   &first_live)) {
        return false;
    }
    Query query = QUERY(store, error, SELECT_EVENTS "WHERE seq <= ? ORDER BY seq LIMIT ?",
                        sql_number(end), sql_number(EVENTS_PER_STEP));
    while (query_next(&query)) {
        const Event event = event_from_row(&query);
        const bool leftover = event.request && event.request <= cut->last_request;
        if (!leftover &&
            (event.time_ms >= before_ms || (first_live && event.request == first_live))) {
            break;
        }
        if (!leftover && event.request) {
            cut->last_request = event.request;
            cut->requests++;
        }
        cut->events++;
        cut->last_event = event.seq;
        cut->last_mac = event.mac;
    }
    return query_end(&query);
}

static bool remove_cut(Store *store, const Cut *cut, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    json_t *body = json_new_object(scratch);
    json_put_number(scratch, body, FIELD_LAST_REQUEST, cut->last_request);
    json_put_number(scratch, body, FIELD_LAST_EVENT, cut->last_event);
    json_put_string(scratch, body, FIELD_LAST_MAC, signature_to_hex(scratch, &cut->last_mac));
    const SqlValue last_request = sql_number(cut->last_request);
    return event_append(store, scratch, &(Event){.kind = EVENT_PRUNED}, body, error) &&
           query_run(QUERY(store, error, "DELETE FROM events WHERE seq <= ?",
                           sql_number(cut->last_event))) &&
           query_run(QUERY(store, error, "DELETE FROM requests WHERE id <= ?", last_request)) &&
           query_run(QUERY(store, error, "DELETE FROM outputs WHERE request <= ?", last_request)) &&
           counter_set(store, COUNTER_LAST_PRUNED_REQUEST, cut->last_request, error);
}

bool history_prune(Store *store, int64_t before_ms, int64_t *removed, Error *error)
{
    *removed = 0;
    int64_t end = 0; /* or a time in the future would go on to prune the record of the pruning */
    Signature mac;
    if (!event_last(store, &end, &mac, error) ||
        !database_script(store, "PRAGMA secure_delete = ON", error)) {
        return false;
    }
    for (;;) {
        Cut cut = {0};
        if (!transaction_begin_write(store, error)) {
            return false;
        }
        const bool stepped = find_cut(store, before_ms, end, &cut, error) &&
                             (cut.events == 0 || remove_cut(store, &cut, error));
        if (!transaction_end(store, stepped, error)) {
            return false;
        }
        *removed += cut.requests;
        if (cut.events < EVENTS_PER_STEP) {
            database_empty_log(store); /* it holds copies of what was removed */
            return true;
        }
    }
}

/* It stops at the first that is young, because a later one is older only by a wrong clock. For the
 * same reason, one from the future holds up nothing. */
static bool find_old_output(Store *store, Arena *arena, int64_t now_ms, Numbers *old, Error *error)
{
    const int64_t oldest_ms = retention_clock_ms(arena, store->host) - OUTPUT_LIFE_MS;
    Query query = QUERY(
        store, error, "SELECT request, time FROM outputs WHERE time <= ? ORDER BY request LIMIT ?",
        sql_number(now_ms + OUTPUT_LIFE_MS), sql_number(OUTPUTS_PER_STEP));
    while (query_next(&query) && query_number(&query, 1) < oldest_ms) {
        VECTOR_PUSH(arena, old, query_number(&query, 0));
    }
    return query_end(&query);
}

bool history_expire_output(Store *store, int64_t now_ms, bool *more, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Numbers old = {0};
    bool removed = find_old_output(store, scratch, now_ms, &old, error);
    for (size_t i = 0; removed && i < old.count; i++) {
        removed = query_run(
            QUERY(store, error, "DELETE FROM outputs WHERE request = ?", sql_number(old.items[i])));
    }
    *more = old.count == OUTPUTS_PER_STEP;
    if (!removed || old.count == 0) {
        return removed;
    }
    json_t *body = json_new_object(scratch);
    json_put_number(scratch, body, FIELD_LAST_REQUEST, old.items[old.count - 1]);
    return event_append(store, scratch, &(Event){.kind = EVENT_OUTPUT_EXPIRED}, body, error);
}
