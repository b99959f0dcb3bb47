/* The Pending view: what waits for the owner, and what has just happened. */
#include "tui/console/pending.h"

#include "engine/approval/queue.h"
#include "tui/console/launcher.h"
#include "tui/console/running.h"

#include <inttypes.h>

enum { RECENT_LIMIT = 60, FAR = 1 << 20 };

static int position_of(const Pending *pending, int64_t id)
{
    for (size_t i = 0; i < pending->rows.count; i++) {
        if (pending->rows.items[i].record.id == id) {
            return (int)i;
        }
    }
    return -1;
}

int pending_selection(const Pending *pending)
{
    return position_of(pending, pending->selected_id);
}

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
        if (position_of(after, record->id) < 0) {
            VECTOR_PUSH(arena, &after->rows, (PendingRow){.record = *record});
        }
    }
    return true;
}

/* The selection stays on its request. When that leaves the queue, the next in line takes over. */
static void carry_selection(const Pending *before, Pending *after)
{
    const int was = pending_selection(before);
    const int now = pending_selection(after);
    if (now < 0 || is_queued(before, was) != is_queued(after, now)) {
        select_row(after, smaller(is_queued(before, was) ? was : 0, (int)after->queued - 1));
    }
}

static bool load(Console *console, void *state, Arena *arena, Error *error)
{
    static const unsigned RUNNING = 1U << OUTCOME_RUNNING;
    static const unsigned ENDED = (2U << OUTCOME_INTERRUPTED) - (2U << OUTCOME_RUNNING);
    Pending *before = state;
    Records queue = {0};
    if (!queue_pending(console->store, arena, &queue, error)) {
        return false;
    }
    Pending after = *before;
    after.rows = (PendingRows){0};
    after.queued = queue.count;
    for (size_t i = 0; i < queue.count; i++) {
        VECTOR_PUSH(arena, &after.rows, (PendingRow){.record = queue.items[i]});
    }
    if (!load_recent(console->store, arena, RUNNING, &after, error) ||
        !load_recent(console->store, arena, ENDED, &after, error)) {
        return false;
    }
    carry_selection(before, &after);
    running_follow(console, before, &after);
    after.output = text_new(arena);
    if (pending_selection(&after) >= (int)after.queued &&
        !history_output(console->store, after.selected_id, &after.output, error)) {
        return false;
    }
    if (queue.count > 0 && queue.items[queue.count - 1].id > after.latest_arrival) {
        after.latest_arrival = queue.items[queue.count - 1].id;
        console->ringing = true;
    }
    running_load_output(console, &after);
    *before = after;
    return true;
}

static size_t waiting(const void *state)
{
    return ((const Pending *)state)->queued;
}

static void move(Console *console, void *state, int step)
{
    Pending *pending = state;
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

static const char *return_obstacle(const void *state, int step)
{
    (void)step;
    const Pending *pending = state;
    return pending_selection(pending) < (int)pending->queued ? "" : NULL;
}

static void turn_page(Console *console, void *state, int pages)
{
    (void)console;
    scroll_turn(&((Pending *)state)->scroll, pages);
}

static const char *page_obstacle(const void *state, int pages)
{
    (void)pages;
    return scroll_obstacle(&((const Pending *)state)->scroll);
}

/* Answers the request that was drawn, whatever has been loaded or selected since. */
static void send_answer(Console *console, const Answer *answer)
{
    static const char *const DONE[] = {[SCOPE_NONE] = "Denied",
                                       [SCOPE_ONCE] = "Allowed once:",
                                       [SCOPE_SESSION] = "Allowed for the session:",
                                       [SCOPE_PERMANENT] = "Allowed permanently:"};
    Error error;
    if (queue_answer(console->store, console->subject, answer, &error)) {
        console_notify(console, answer->approved ? ROLE_GOOD : ROLE_WARNING, "%s #%" PRId64,
                       DONE[answer->scope], console->subject);
    } else {
        console_notify(console, ROLE_DANGER, "Not answered: %s", error.message);
    }
    console->outdated = true;
}

static void send_approval(Console *console, void *state, int scope, const char *typed)
{
    (void)state;
    send_answer(console, &(Answer){.approved = true,
                                   .scope = (Scope)scope,
                                   .confirmed = str_equal(typed, "yes"),
                                   .by = ANSWERED_BY_CONSOLE});
}

static void approve(Console *console, void *state, int scope)
{
    static const char *const HOW_LONG[] = {[SCOPE_ONCE] = "once",
                                           [SCOPE_SESSION] = "for the session",
                                           [SCOPE_PERMANENT] = "permanently"};
    const Pending *pending = state;
    const int position = position_of(pending, console->subject);
    const bool escalated =
        position >= 0 && pending->rows.items[position].record.decision == DECISION_ESCALATE;
    if (!escalated && scope != SCOPE_PERMANENT) {
        send_approval(console, state, scope, "");
        return;
    }
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    const char *question =
        escalated ? str_format(scratch, "Type yes to allow #%" PRId64 " %s:", console->subject,
                               HOW_LONG[scope])
                  : str_format(scratch, "Allow #%" PRId64 " permanently, until you revoke it? y/n",
                               console->subject);
    console_ask(console,
                &(Prompt){escalated ? PROMPT_WORD : PROMPT_KEY,
                          escalated ? ROLE_DANGER : ROLE_WARNING, question, scope, send_approval});
}

static const char *lasting_obstacle(const void *state, int scope)
{
    (void)scope;
    const Pending *pending = state;
    const int position = pending_selection(pending);
    return position >= 0 && pending->rows.items[position].record.offers.count == 0
               ? "Only once is possible: nothing in this request is safe to remember."
               : NULL;
}

static void send_denial(Console *console, void *state, int argument, const char *message)
{
    (void)state;
    (void)argument;
    send_answer(console,
                &(Answer){.by = ANSWERED_BY_CONSOLE, .message = *message ? message : NULL});
}

static void deny(Console *console, void *state, int argument)
{
    (void)state;
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    const char *question =
        str_format(scratch, "Deny #%" PRId64 ". Message (optional):", console->subject);
    console_ask(console, &(Prompt){PROMPT_TEXT, ROLE_WARNING, question, argument, send_denial});
}

/* clang-format off */
static const KeyBinding BINDINGS[] = {
    {{'o'}, "o", "once", "Allow this request once",
     BINDING_ANSWERS, SCOPE_ONCE, approve, NULL},
    {{'s'}, "s", "session", "Allow it, and remember that for its session",
     BINDING_ANSWERS, SCOPE_SESSION, approve, lasting_obstacle},
    {{'p'}, "p", "permanent", "Allow it, and remember that until revoked",
     BINDING_ANSWERS, SCOPE_PERMANENT, approve, lasting_obstacle},
    {{'d'}, "d", "deny", "Deny it, with a message for the agent if you like",
     BINDING_ANSWERS, 0, deny, NULL},
    {{'x'}, "x", "kill", "Kill the running command, and all that it started",
     BINDING_ACTS, 0, running_ask_to_stop, running_stop_obstacle},
    {{' ', PRESS_PAGE_DOWN}, "Space", "more", "Scroll the request down (or PgDn)",
     BINDING_MOVES, 1, turn_page, page_obstacle},
    {{'b', PRESS_PAGE_UP}, "b", "back", "Scroll the request up (or PgUp)",
     BINDING_MOVES, -1, turn_page, page_obstacle},
    {{PRESS_ESCAPE}, "Esc", "queue", "Leave a question, or go back to the queue",
     BINDING_MOVES, -FAR, move, return_obstacle},
    {{'j', PRESS_DOWN}, "j/↓", "next", "Select the next request, in Queue and then Recent",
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
};
