#include "engine/pipeline/pending_preview.h"

#include "engine/approval/live/preview_order.h"
#include "engine/approval/live/previewing.h"
#include "engine/approval/live/reap.h"
#include "engine/changes/preview_store.h"
#include "engine/store/history.h"

#include <inttypes.h>

static Store *load_record(Engine *engine, Arena *arena, int64_t id, Record *record, Error *error)
{
    Store *store = engine_store(engine, error);
    return store && queue_reap(store, error) && history_get(store, arena, id, record, error) ? store
                                                                                             : NULL;
}

static bool check_kind(const Record *record, Error *why)
{
    return !record->during || error_set(why,
                                        "this is a question from run #%" PRId64
                                        ", which has started, so there is nothing to preview",
                                        record->during);
}

bool pending_preview_ask(Engine *engine, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(engine->arena);
    Record record;
    Store *store = load_record(engine, scratch, id, &record, error);
    return store && check_kind(&record, error) && previewing_order(store, id, error);
}

PreviewState pending_preview_state(Engine *engine, int64_t id, Error *why)
{
    AUTO_ARENA Arena *scratch = arena_child(engine->arena);
    Record record;
    const Store *store = load_record(engine, scratch, id, &record, why);
    if (!store) {
        return PREVIEW_FAILED;
    }
    if (!check_kind(&record, why)) {
        return PREVIEW_IMPOSSIBLE;
    }
    const bool answered = record.answered_by != ANSWERED_BY_NOBODY;
    const bool waits = record_is_open(&record) && !answered;
    if (waits && previewing_is_ordered(store, id)) {
        return PREVIEW_UNDER_WAY;
    }
    const OrderEnd end = previewing_last_end(store, id, why);
    if (waits && end != ORDER_DONE) {
        return end == ORDER_FAILED ? PREVIEW_FAILED : PREVIEW_IMPOSSIBLE;
    }
    if (!answered && preview_store_exists(scratch, &engine->host, id)) {
        return PREVIEW_READY;
    }
    if (waits) {
        return PREVIEW_NOT_ASKED;
    }
    error_set(why, "request #%" PRId64 " is no longer waiting (%s)", id,
              answered ? "answered" : OUTCOME_NAMES[record.outcome]);
    return PREVIEW_IMPOSSIBLE;
}

void pending_preview_cancel(Engine *engine, int64_t id)
{
    Error unreported; /* without a store, nothing is under way */
    const Store *store = engine_store(engine, &unreported);
    if (store) {
        previewing_cancel(store, id);
    }
}

int pending_preview_hold(Engine *engine, int64_t id, Error *error)
{
    Store *store = engine_store(engine, error);
    return store ? previewing_hold(store, id, error) : -1;
}
