/* All that the History view reads, a few milliseconds at a time, the most urgent first. */
#include "engine/base/path.h"
#include "engine/changes/preview_store.h"
#include "engine/preview/apply_undo.h"
#include "tui/console/history/history.h"
#include "tui/console/record_text.h"

#include <inttypes.h>

enum { MOST_EVENTS_REPLAYED = 64, ENTRIES_PER_STEP = 2048 };

bool history_view_is_filtered(const HistoryView *view)
{
    const HistoryFilter *filter = &view->source.filter;
    return filter->search || filter->session || filter->tool || filter->risks || filter->outcomes ||
           *view->typed[TYPED_SINCE];
}

bool history_view_is_searching(const HistoryView *view)
{
    return view->tally.through < view->source.extent.last ||
           window_wants_more(&view->window, &view->source.extent);
}

int history_view_percent(const HistoryView *view, int64_t id)
{
    const HistoryExtent *extent = &view->source.extent;
    if (id >= extent->last || id < extent->first) {
        return id < extent->first ? 0 : 100;
    }
    return (int)(100 * (double)(id - extent->first + 1) /
                 (double)(extent->last - extent->first + 1));
}

static void count_afresh(HistoryView *view)
{
    view->settled = (Tally){.through = view->source.extent.first - 1};
    view->tally = view->settled;
}

void history_view_refilter(HistoryView *view)
{
    window_restart(&view->window, view->source.extent.last);
    count_afresh(view);
    view->stopped = false;
}

void history_view_verify(Console *console, HistoryView *view)
{
    arena_free(view->check_arena);
    view->check_arena = arena_child(console->arena);
    view->check = check_start(console->store, view->check_arena);
    view->chain = CHAIN_CHECKING;
    view->check_percent = 0;
    view->check_behind = true;
}

void history_view_end_export(HistoryView *view)
{
    export_close(&view->export);
    arena_free(view->export_arena);
    view->export_arena = NULL;
}

static bool replay(HistoryView *view, int64_t after_event, Error *error)
{
    for (int64_t event = after_event; event < view->source.extent.event; event++) {
        int64_t id = 0;
        if (!history_subject(view->source.store, event + 1, &id, error) ||
            !window_update(&view->window, &view->source, id, error)) {
            return false;
        }
    }
    return true;
}

static bool catch_up(HistoryView *view, Error *error)
{
    const HistoryExtent before = view->source.extent;
    const HistoryExtent *now = &view->source.extent;
    view->store_changed = false;
    if (!history_extent(view->source.store, &view->source.extent, error)) {
        return false;
    }
    const bool pruned = now->first != before.first || now->event < before.event;
    if (now->event == before.event && !pruned) {
        return true;
    }
    view->shown_outdated = true;
    view->check_behind = true;
    if (pruned) {
        count_afresh(view);
    } else if (view->source.filter.outcomes) {
        view->tally = view->settled; /* of all that is counted, only an outcome can change */
    }
    if (!pruned && (uint64_t)now->event - (uint64_t)before.event <= MOST_EVENTS_REPLAYED) {
        return replay(view, before.event, error);
    }
    const int64_t selection = window_selection(&view->window);
    window_restart(&view->window,
                   view->following || selection < now->first ? now->last : selection);
    return true;
}

static bool show_selection(Console *console, HistoryView *view, Error *error)
{
    const int64_t id = window_selection(&view->window);
    if (id != view->shown.id) {
        view->scroll = (Scroll){0};
    }
    arena_free(view->shown_arena);
    view->shown_arena = arena_child(console->arena);
    view->shown_outdated = false;
    view->output = text_new(view->shown_arena);
    view->shown = (Record){0};
    view->has_preview = false;
    view->can_undo = false;
    if (id != 0 && (!history_get(console->store, view->shown_arena, id, &view->shown, error) ||
                    !history_output(console->store, id, &view->output, error))) {
        window_restart(&view->window, id); /* or it would be tried again at once */
        view->shown = (Record){0};
        return false;
    }
    if (id != 0) {
        view->changes =
            record_changes_text(view->shown_arena, &console->engine->host, &view->shown);
        view->has_preview = preview_store_exists(view->shown_arena, &console->engine->host, id);
        view->can_undo =
            changes_can_undo(console->store, view->shown_arena, &view->shown, &view->why_not_undo);
    }
    return true;
}

static bool count_more(HistoryView *view, Error *error)
{
    const HistorySource *source = &view->source;
    const bool settled = view->tally.through < source->extent.settled;
    Sweep sweep = {view->tally.through + 1, settled ? source->extent.settled : source->extent.last,
                   false};
    AUTO_ARENA Arena *scratch = arena_child(source->arena);
    HistoryEntries found = {0};
    if (!history_sweep(source->store, scratch, &source->filter, &sweep, ENTRIES_PER_STEP, &found,
                       error)) {
        return false;
    }
    for (size_t i = 0; i < found.count; i++) {
        summary_add(&view->tally.summary, &found.items[i]);
    }
    view->tally.through = sweep.next - 1;
    if (settled) {
        view->settled = view->tally;
    }
    return true;
}

static void export_more(Console *console, HistoryView *view)
{
    Export *export = &view->export;
    Error error;
    if (!export_step(export, &error)) {
        console_notify(console, ROLE_DANGER, "Nothing was exported: %s", error.message);
        history_view_end_export(view);
    } else if (sweep_is_over(&export->sweep)) {
        console_notify(
            console, ROLE_GOOD, "Exported %" PRId64 " request%s to %s", export->written,
            export->written == 1 ? "" : "s",
            path_abbreviate_home(view->export_arena, console->engine->host.home, export->path));
        history_view_end_export(view);
    }
}

static void verify_more(HistoryView *view)
{
    if (!check_step(view->check, &view->check_percent, &view->fault)) {
        view->chain = CHAIN_BROKEN;
        return;
    }
    view->check_behind = view->check_percent < 100;
    view->chain = view->check_behind ? CHAIN_CHECKING : CHAIN_INTACT;
}

static void open_view(Console *console, HistoryView *view)
{
    view->source.arena = console->arena;
    view->source.store = console->store;
    view->window.rows = arena_array(console->arena, WINDOW_ROWS, sizeof(HistoryRow));
    view->following = true;
    view->store_changed = true;
    history_view_verify(console, view);
}

bool history_view_work(Console *console, void *state)
{
    HistoryView *view = state;
    if (!view->source.store) {
        open_view(console, view);
    }
    Error error;
    bool succeeded = true;
    if (view->store_changed) {
        succeeded = catch_up(view, &error);
    } else if (view->shown_outdated || view->shown.id != window_selection(&view->window)) {
        succeeded = show_selection(console, view, &error);
    } else if (!view->stopped && window_wants_more(&view->window, &view->source.extent)) {
        succeeded = window_fill(&view->window, &view->source, &error);
    } else if (view->export_arena) {
        export_more(console, view);
    } else if (!view->stopped && history_view_is_searching(view)) {
        succeeded = count_more(view, &error);
    } else if (view->check_behind &&
               (view->chain == CHAIN_CHECKING || view->chain == CHAIN_INTACT)) {
        verify_more(view);
    } else {
        return false;
    }
    if (view->following) {
        view->window.selected = 0;
    }
    if (!succeeded) {
        view->stopped = true;
        console_notify(console, ROLE_DANGER, "%s", error.message);
    }
    return true;
}
