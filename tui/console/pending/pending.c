/* The Pending view: what waits for the owner, and what has just happened. */
#include "tui/console/pending/pending.h"

#include "engine/approval/missed.h"
#include "engine/approval/queue.h"
#include "engine/changes/preview_store.h"
#include "tui/console/launcher.h"
#include "tui/console/pending/keys.h"
#include "tui/console/pending/running.h"
#include "tui/console/preview/preview.h"

enum { RECENT_LIMIT = 60, FAR = 1 << 20 };

static bool is_queued(const Pending *pending, int position)
{
    return position >= 0 && position < (int)pending->queued;
}

/* `position` -1 selects nothing. */
static void select_row(Pending *pending, int position)
{
    const int64_t id = position < 0 ? 0 : pending->rows.items[position].record.id;
    if (id != pending->selected_id) {
        pending->selected_id = id;
        pending->scroll = (Scroll){0};
        pending->output = (Text){0};
    }
}

static bool load_recent(Store *store, Arena *arena, unsigned outcomes, Pending *after, Error *error)
{
    const HistoryFilter filter = {.outcomes = outcomes, .limit = RECENT_LIMIT};
    Records records = {0};
    if (!history_list(store, arena, &filter, &records, error)) {
        return false;
    }
    for (size_t i = records.count; i-- > 0;) {
        const Record *record = &records.items[i];
        /* It may have moved on since the previous list was read. */
        if (!record_is_open(record) && pending_position(after, record->id) < 0) {
            VECTOR_PUSH(arena, &after->rows, (PendingRow){.record = *record});
        }
    }
    return true;
}

static PendingRow waiting_row(const Pending *before, const Record *record)
{
    const int position = pending_position(before, record->id);
    PendingRow row = position < 0 ? (PendingRow){0} : before->rows.items[position];
    row.record = *record;
    return row;
}

static bool load_missed(Store *store, Arena *arena, Pending *after, Error *error)
{
    Misses misses = {0};
    if (!missed_list(store, arena, &misses, error)) {
        return false;
    }
    for (size_t i = 0; i < misses.count; i++) {
        const Miss *miss = &misses.items[i];
        if (pending_position(after, miss->latest.id) < 0) {
            VECTOR_PUSH(arena, &after->rows,
                        (PendingRow){.record = miss->latest, .repeats = miss->count});
        }
    }
    after->missed = after->rows.count - after->queued;
    return true;
}

/* The selection stays on its request. When that leaves the queue, the next in line takes over. */
static void carry_selection(const Pending *before, Pending *after)
{
    const int was = pending_selection(before);
    const int now = pending_selection(after);
    const bool left_missed = pending_is_missed(before, was) && !pending_is_missed(after, now);
    if (left_missed && after->missed > 0) {
        const int place = smaller(was - (int)before->queued, (int)after->missed - 1);
        select_row(after, (int)after->queued + place);
    } else if (now < 0 || left_missed || is_queued(before, was) != is_queued(after, now)) {
        select_row(after, smaller(is_queued(before, was) ? was : 0, (int)after->queued - 1));
    }
}

static bool load(Console *console, void *state, Arena *arena, Error *error)
{
    static const unsigned HELD = 1U << OUTCOME_PENDING;
    static const unsigned RUNNING = 1U << OUTCOME_RUNNING;
    static const unsigned ENDED = (2U << OUTCOME_INTERRUPTED) - (2U << OUTCOME_RUNNING);
    Pending *before = state;
    Records queue = {0};
    if (!queue_pending(console->store, arena, &queue, error)) {
        return false;
    }
    Pending after = *before;
    after.console = console;
    after.rows = (PendingRows){0};
    after.queued = queue.count;
    for (size_t i = 0; i < queue.count; i++) {
        VECTOR_PUSH(arena, &after.rows, waiting_row(before, &queue.items[i]));
    }
    if (!load_missed(console->store, arena, &after, error) ||
        !load_recent(console->store, arena, HELD, &after, error) ||
        !load_recent(console->store, arena, RUNNING, &after, error) ||
        !load_recent(console->store, arena, ENDED, &after, error)) {
        return false;
    }
    carry_selection(before, &after);
    running_follow(console, before, &after);
    after.has_preview = pending_selection(&after) >= (int)after.queued &&
                        preview_store_exists(arena, &console->engine->host, after.selected_id);
    after.output = text_new(arena);
    if (pending_selection(&after) >= (int)after.queued &&
        !history_output(console->store, after.selected_id, &after.output, error)) {
        return false;
    }
    if (queue.count > 0 && queue.items[queue.count - 1].id > after.latest_arrival) {
        after.latest_arrival = queue.items[queue.count - 1].id;
        console->ringing = true;
    }
    if (console->slots[console->view].state == state) { /* no other view's tab is open */
        running_load_output(console, &after);
    }
    *before = after;
    if (before->checklist.id != before->selected_id ||
        !is_queued(before, pending_selection(before))) {
        checklist_close(&before->checklist);
    }
    return true;
}

static size_t waiting(const void *state)
{
    return ((const Pending *)state)->queued;
}

static bool is_narrowing(const void *state)
{
    return ((const Pending *)state)->checklist.id != 0;
}

static void move(Console *console, void *state, int step)
{
    Pending *pending = state;
    if (pending->checklist.id) {
        checklist_move(&pending->checklist, step);
        return;
    }
    const int first = pending->queued > 0 ? 0 : -1;
    const int last = (int)pending->rows.count - 1;
    select_row(pending, larger(first, smaller(pending_selection(pending) + step, last)));
    if (pending_selection(pending) >= (int)pending->queued) {
        console->outdated = true; /* for its output */
    }
}

static const char *move_obstacle(const void *state, int step)
{
    (void)step;
    return ((const Pending *)state)->rows.count == 0 ? "Nothing has been asked yet." : NULL;
}

/* Leaves the checklist, else the other lists, else the marks. */
static void go_back(Console *console, void *state, int step)
{
    Pending *pending = state;
    if (pending->checklist.id) {
        checklist_close(&pending->checklist);
    } else if (is_queued(pending, pending_selection(pending))) {
        pending_unmark(pending);
    } else {
        move(console, state, step);
    }
}

static const char *return_obstacle(const void *state, int step)
{
    (void)step;
    const Pending *pending = state;
    const bool plain = !pending->checklist.id && pending_marked(pending) == 0;
    return plain && pending_selection(pending) < (int)pending->queued ? "" : NULL;
}

static void turn_page(Console *console, void *state, int pages)
{
    (void)console;
    scroll_turn(&((Pending *)state)->scroll, pages);
}

static const char *page_obstacle(const void *state, int pages)
{
    (void)pages;
    const Pending *pending = state;
    return pending->checklist.id ? "The checklist scrolls with j and k."
                                 : scroll_obstacle(&pending->scroll);
}

static void pending_preview(Console *console, void *state, int argument)
{
    (void)argument;
    preview_view_open(console, ((Pending *)state)->selected_id);
}

static const char *pending_preview_obstacle(const void *state, int argument)
{
    (void)argument;
    const Pending *pending = state;
    const Record *record = pending_selected_record(pending);
    if (pending->checklist.id) {
        return "Leave the checklist first, with Esc.";
    }
    return record && (record_is_open(record) || pending->has_preview)
               ? NULL
               : "Only a waiting request can be previewed.";
}

/* clang-format off */
static const KeyBinding BINDINGS[] = {
    {{'o'}, "o", "once", "Allow this request once, or those marked",
     BINDING_ANSWERS, SCOPE_ONCE, pending_approve, pending_approve_obstacle},
    {{'s'}, "s", "session", "Allow it, and remember that for its session",
     BINDING_ANSWERS, SCOPE_SESSION, pending_approve, pending_approve_obstacle},
    {{'p'}, "p", "permanent", "Allow it, and remember that until revoked",
     BINDING_ANSWERS, SCOPE_PERMANENT, pending_approve, pending_approve_obstacle},
    {{'d'}, "d", "deny", "Deny it, with a message for the agent if you like",
     BINDING_ANSWERS, 0, pending_deny, pending_live_obstacle},
    {{' ', PRESS_ENTER}, "Space", "tick", "While narrowing: untick a line, or tick it again",
     BINDING_ACTS, 0, pending_tick, pending_tick_obstacle},
    {{'x'}, "x", "dismiss", "Take a missed request off the list",
     BINDING_ACTS, 0, pending_dismiss, pending_dismiss_obstacle},
    {{'v'}, "v", "preview", "Preview it: see what it would change, and apply that if you like",
     BINDING_ACTS, 0, pending_preview, pending_preview_obstacle},
    {{'e'}, "e", "narrow", "Narrow it: allow less than it asks for",
     BINDING_ACTS, 0, pending_narrow, pending_narrow_obstacle},
    {{'t'}, "t", "trust", "Trust its workspace: stop asking about ordinary work there",
     BINDING_ACTS, 0, pending_trust, pending_trust_obstacle},
    {{'m'}, "m", "mark", "Mark it, to answer several together; or unmark it",
     BINDING_ACTS, 0, pending_mark, pending_mark_obstacle},
    {{'M'}, "M", NULL, "Mark every waiting request that you have opened",
     BINDING_ACTS, 0, pending_mark_all, pending_mark_obstacle},
    {{'x'}, "x", "kill", "Kill the running command, and all that it started",
     BINDING_ACTS, 0, running_ask_to_stop, running_stop_obstacle},
    {{' ', PRESS_PAGE_DOWN}, "Space", "more", "Scroll the request down (or PgDn)",
     BINDING_MOVES, 1, turn_page, page_obstacle},
    {{'b', PRESS_PAGE_UP}, "b", "up", "Scroll the request up (or PgUp)",
     BINDING_MOVES, -1, turn_page, page_obstacle},
    {{PRESS_ESCAPE}, "Esc", "back", "Leave a question or the checklist, return to the queue, or unmark",
     BINDING_MOVES, -FAR, go_back, return_obstacle},
    {{'j', PRESS_DOWN}, "j/↓", "next", "Select the next request, in Queue, Missed and Recent",
     BINDING_MOVES, 1, move, move_obstacle},
    {{'k', PRESS_UP}, "k/↑", "previous", "Select the previous request",
     BINDING_MOVES, -1, move, move_obstacle},
    {{':'}, ":", "run", "Run a command, decided and recorded like any other",
     BINDING_ACTS, 0, launcher_ask, NULL},
    {{'g', PRESS_HOME}, "g/Home", NULL, "Select the first request",
     BINDING_MOVES, -FAR, move, move_obstacle},
    {{'G', PRESS_END}, "G/End", NULL, "Select the last request",
     BINDING_MOVES, FAR, move, move_obstacle},
    {.label = NULL},
};
/* clang-format on */

const View PENDING_VIEW = {
    .name = "Pending",
    .noun = "request",
    .when_gone = "That request is no longer waiting. Nothing was answered.",
    .state_size = sizeof(Pending),
    .bindings = BINDINGS,
    .load = load,
    .draw = pending_draw,
    .waiting = waiting,
    .holds_selection = is_narrowing,
};
