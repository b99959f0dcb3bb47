#include "engine/preview/pending_preview.h"

#include "engine/approval/live/preview_order.h"
#include "engine/approval/live/previewing.h"
#include "engine/approval/live/reap.h"
#include "engine/changes/preview_store.h"
#include "engine/store/database.h"
#include "engine/store/history.h"

#include <inttypes.h>

static bool load_record(Store *store, Arena *arena, int64_t id, Record *record, Error *error)
{
    return queue_reap(store, error) && history_get(store, arena, id, record, error);
}

static bool check_kind(const Record *record, Error *why)
{
    return !record->during || error_set(why,
                                        "this is a question from run #%" PRId64
                                        ", which has started, so there is nothing to preview",
                                        record->during);
}

bool pending_preview_ask(Store *store, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Record record;
    return load_record(store, scratch, id, &record, error) && check_kind(&record, error) &&
           previewing_order(store, id, error);
}

PreviewState pending_preview_state(Store *store, int64_t id, Error *why)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Record record;
    if (!load_record(store, scratch, id, &record, why)) {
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
    if (!answered && preview_store_exists(scratch, store->host, id)) {
        return PREVIEW_READY;
    }
    if (waits) {
        return PREVIEW_NOT_ASKED;
    }
    error_set(why, "request #%" PRId64 " is no longer waiting (%s)", id,
              answered ? "answered" : OUTCOME_NAMES[record.outcome]);
    return PREVIEW_IMPOSSIBLE;
}
