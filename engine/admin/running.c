#include "engine/admin/running.h"

#include "engine/approval/live/live.h"
#include "engine/approval/live/reap.h"
#include "engine/approval/queue.h"
#include "engine/base/clock.h"
#include "engine/session/session_ports.h"

#include <inttypes.h>
#include <poll.h>

enum {
    PAUSE_MS = 20,
    OUTPUT_PATIENCE_MS = 3 * LIVE_INTERVAL_MS,
    STOP_PATIENCE_MS = 15 * MS_PER_SECOND,
};

bool running_list(Engine *engine, Arena *arena, const char *session, Records *runs, Error *error)
{
    if (!engine->store && !store_exists(arena, &engine->host)) {
        return true;
    }
    Store *store = engine_store(engine, error);
    HistoryExtent extent;
    if (!store || !queue_reap(store, error) || !history_extent(store, &extent, error)) {
        return false;
    }
    const HistoryFilter filter = {
        .session = session, .outcomes = 1U << OUTCOME_RUNNING, .after_id = extent.settled};
    return history_list(store, arena, &filter, runs, error);
}

static bool find(Engine *engine, Arena *arena, const char *session, int64_t id, Record *record,
                 Error *error)
{
    if (engine->store || store_exists(arena, &engine->host)) {
        Store *store = engine_store(engine, error);
        if (!store || !queue_reap(store, error)) {
            return false;
        }
        const bool found = history_get(store, arena, id, record, error);
        if (!session || (found && str_equal(record->session, session))) {
            return found;
        }
    }
    error_set(error, "there is no request #%" PRId64 "%s", id, session ? " in this session" : "");
    return false;
}

/* A run publishes its output when it is asked, and only if there is more. */
static void fetch_output(Store *store, Arena *arena, int64_t id, Text *output)
{
    Text stale = text_new(arena);
    live_output(store, id, &stale);
    const int64_t deadline_ms = clock_steady_ms() + OUTPUT_PATIENCE_MS;
    do {
        (void)poll(NULL, 0, PAUSE_MS); /* only a pause */
        text_truncate(output, 0);
        live_output(store, id, output);
    } while (str_equal(text_string(output), text_string(&stale)) &&
             clock_steady_ms() < deadline_ms);
}

bool running_show(Engine *engine, Arena *arena, const char *session, int64_t id, Record *record,
                  Text *output, Error *error)
{
    if (!find(engine, arena, session, id, record, error)) {
        return false;
    }
    if (record->outcome == OUTCOME_RUNNING) {
        fetch_output(engine->store, arena, id, output);
        if (!history_get(engine->store, arena, id, record, error)) {
            return false;
        }
    }
    if (record->outcome == OUTCOME_RUNNING) {
        return true;
    }
    text_truncate(output, 0);
    return history_output(engine->store, id, output, error);
}

bool running_stop(Engine *engine, Arena *arena, const char *session, int64_t id, Error *error)
{
    Record record;
    if (!find(engine, arena, session, id, &record, error) ||
        !queue_stop(engine->store, id, error)) {
        return false;
    }
    const int64_t deadline_ms = clock_steady_ms() + STOP_PATIENCE_MS;
    while (clock_steady_ms() < deadline_ms) {
        AUTO_ARENA Arena *scratch = arena_child(arena);
        (void)poll(NULL, 0, PAUSE_MS); /* only a pause */
        if (!find(engine, scratch, session, id, &record, error)) {
            return false;
        }
        if (record.outcome != OUTCOME_RUNNING) {
            return true;
        }
    }
    return error_set(error, "request #%" PRId64 " was told to stop, but has not; is it suspended?",
                     id);
}

Strings running_ports(const Engine *engine, Arena *arena, const Record *record)
{
    return record->outcome == OUTCOME_RUNNING
               ? session_ports_of_run(arena, &engine->host, record->session, record->id)
               : (Strings){0};
}

json_t *running_to_json(const Engine *engine, Arena *arena, const Record *record)
{
    json_t *object = record_to_json(arena, record);
    json_t *numbers = json_new_array(arena);
    json_put(arena, object, "ports", numbers);
    json_put_bool(arena, object, "background", record->capabilities.background);
    const Strings ports = running_ports(engine, arena, record);
    for (size_t i = 0; i < ports.count; i++) {
        int64_t port = 0;
        if (str_to_number(ports.items[i], &port)) {
            json_push(arena, numbers, json_integer(port));
        }
    }
    return object;
}

bool running_kill_failed(const Record *record)
{
    static const char *const KILLERS[] = {"kill", "pkill", "killall", "fuser", NULL};
    const bool failed = record->outcome == OUTCOME_DENIED || record->outcome == OUTCOME_EXPIRED ||
                        (record->outcome == OUTCOME_SUCCESS && record->exit_code != 0);
    for (size_t i = 0; failed && i < record->parts.count; i++) {
        const RecordPart *part = &record->parts.items[i];
        if (part->level != RISK_SAFE && str_index(KILLERS, part->program) >= 0) {
            return true;
        }
    }
    return false;
}
