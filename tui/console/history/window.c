#include "tui/console/history/window.h"

#include "tui/format.h"

#include "tui/console/terminal/canvas.h"

#include <stdio.h>
#include <string.h>

enum { ROWS_PER_STEP = 32 };

void window_restart(HistoryWindow *window, int64_t id)
{
    *window = (HistoryWindow){.rows = window->rows, .low = id + 1, .high = id};
}

int64_t window_selection(const HistoryWindow *window)
{
    return window->count > 0 ? window->rows[window->selected].brief.id : 0;
}

static bool wants_older(const HistoryWindow *window, const HistoryExtent *extent)
{
    return window->count - window->selected <= WINDOW_MARGIN && window->low > extent->first;
}

static bool wants_newer(const HistoryWindow *window, const HistoryExtent *extent)
{
    return window->selected < WINDOW_MARGIN && window->high < extent->last;
}

bool window_wants_more(const HistoryWindow *window, const HistoryExtent *extent)
{
    return wants_older(window, extent) || wants_newer(window, extent);
}

static int position_for(const HistoryWindow *window, int64_t id)
{
    int at = 0;
    while (at < window->count && window->rows[at].brief.id > id) {
        at++;
    }
    return at;
}

static void remove_row(HistoryWindow *window, int at)
{
    window->count--;
    memmove(&window->rows[at], &window->rows[at + 1],
            (size_t)(window->count - at) * sizeof(HistoryRow));
    window->selected =
        larger(0, smaller(window->selected - (at < window->selected), window->count - 1));
    window->top -= at < window->top;
}

/* Gives up the row that is furthest from the selection. */
static void make_room(HistoryWindow *window)
{
    if (window->selected > window->count / 2) {
        window->high = window->rows[0].brief.id - 1;
        remove_row(window, 0);
    } else {
        window->low = window->rows[window->count - 1].brief.id + 1;
        remove_row(window, window->count - 1);
    }
}

/* The selection stays on its request, and that on its row of the screen unless the top shows. */
static void insert_row(HistoryWindow *window, int at)
{
    memmove(&window->rows[at + 1], &window->rows[at],
            (size_t)(window->count - at) * sizeof(HistoryRow));
    window->selected += window->count > 0 && at <= window->selected;
    window->top += window->top > 0 && at <= window->top;
    window->count++;
}

static bool put_row(HistoryWindow *window, const HistorySource *source, int64_t id, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(source->arena);
    Record record;
    if (!history_get(source->store, scratch, id, &record, error)) {
        return false;
    }
    const int at = position_for(window, id);
    if (at == window->count || window->rows[at].brief.id != id) {
        insert_row(window, at);
    }
    HistoryRow *row = &window->rows[at];
    row->brief = (Record){.id = id,
                          .time_ms = record.time_ms,
                          .during = record.during,
                          .risk = record.risk,
                          .decision = record.decision,
                          .outcome = record.outcome,
                          .unused = record.unused,
                          .held_until_ms = record.held_until_ms,
                          .exit_code = record.exit_code,
                          .duration_ms = record.duration_ms,
                          .altered = record.altered};
    /* What is cut here would not fit on the row either. */
    (void)snprintf(row->tool, sizeof row->tool, "%s", record.tool ? record.tool : "");
    (void)snprintf(row->command, sizeof row->command, "%s", format_subject(scratch, &record));
    if (window->count == WINDOW_ROWS) {
        make_room(window);
    }
    return true;
}

bool window_fill(HistoryWindow *window, const HistorySource *source, Error *error)
{
    /* Newer ones go first once there is a selection: there are seldom many to look through. */
    const bool older = wants_older(window, &source->extent) &&
                       (window->count == 0 || !wants_newer(window, &source->extent));
    Sweep sweep = older ? (Sweep){window->low - 1, source->extent.first, true}
                        : (Sweep){window->high + 1, source->extent.last, false};
    AUTO_ARENA Arena *scratch = arena_child(source->arena);
    HistoryEntries found = {0};
    bool read = history_sweep(source->store, scratch, &source->filter, &sweep, ROWS_PER_STEP,
                              &found, error);
    for (size_t i = 0; read && i < found.count; i++) {
        read = put_row(window, source, found.items[i].id, error);
    }
    if (read && older) {
        window->low = sweep.next + 1;
    } else if (read) {
        window->high = sweep.next - 1;
    }
    return read;
}

bool window_update(HistoryWindow *window, const HistorySource *source, int64_t id, Error *error)
{
    if (id < window->low || id > window->high) {
        return true;
    }
    AUTO_ARENA Arena *scratch = arena_child(source->arena);
    HistoryEntries found = {0};
    if (!history_sweep(source->store, scratch, &source->filter, &(Sweep){id, id, false}, 1, &found,
                       error)) {
        return false;
    }
    if (found.count > 0) {
        return put_row(window, source, id, error);
    }
    const int at = position_for(window, id);
    if (at < window->count && window->rows[at].brief.id == id) {
        remove_row(window, at);
    }
    return true;
}
