/* The preview's life and its keys. The requester runs the command; this only asks and looks. */
#include "tui/console/preview/preview.h"

#include "engine/approval/live/preview_order.h"
#include "engine/approval/live/previewing.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/preview/apply_undo.h"
#include "engine/preview/pending_preview.h"
#include "engine/store/history.h"
#include "tui/console/pending/keys.h"

enum { SIDEWAYS_COLUMNS = 20 };

static void take_stored(PreviewView *shown)
{
    Console *console = shown->console;
    const bool loaded = preview_store_load(shown->arena, &console->engine->host, shown->record.id,
                                           &shown->preview, &shown->problem);
    shown->stage = loaded ? STAGE_READY : STAGE_EMPTY;
    if (loaded) {
        shown->reader = reader_open(shown->arena, &shown->preview);
    }
    console_disarm(console); /* there is something new to read before answering */
}

static void follow_requester(PreviewView *shown)
{
    Error why;
    const PreviewState state = pending_preview_state(shown->console->store, shown->record.id, &why);
    if (state == PREVIEW_READY) {
        take_stored(shown);
    } else if (state != PREVIEW_UNDER_WAY) {
        shown->stage = STAGE_EMPTY;
        error_set(&shown->problem, "No preview: %s",
                  state == PREVIEW_NOT_ASKED ? "it was stopped" : why.message);
    }
}

static bool load(Console *console, void *state, Arena *arena, Error *error)
{
    PreviewView *shown = state;
    Record record;
    if (!history_get(console->store, arena, shown->record.id, &record, error)) {
        return false;
    }
    shown->record = record;
    if (shown->stage == STAGE_WAITING) {
        follow_requester(shown);
    }
    error_set(&shown->why_not_apply, "There is no preview to apply.");
    shown->can_apply = shown->stage == STAGE_READY &&
                       changes_can_apply(console->store, arena, &record, &shown->why_not_apply);
    shown->can_undo = changes_can_undo(console->store, arena, &record, &shown->why_not_undo);
    return true;
}

static void close_preview(void *state)
{
    PreviewView *shown = state;
    fd_close(&shown->hold);
    arena_free(shown->arena);
}

/* NULL, after a notice, if the request cannot be read. */
static PreviewView *cover_with_preview(Console *console, int64_t id)
{
    Arena *arena = arena_child(console->arena);
    PreviewView *shown = ARENA_NEW(arena, PreviewView);
    *shown = (PreviewView){.arena = arena, .console = console, .stage = STAGE_EMPTY, .hold = -1};
    Error error;
    if (!history_get(console->store, arena, id, &shown->record, &error)) {
        console_notify(console, ROLE_DANGER, "%s", error.message);
        arena_free(arena);
        return NULL;
    }
    if (record_is_open(&shown->record)) {
        /* Without a hold its clock runs on, and the border shows that. */
        shown->hold = previewing_hold(console->store, id, &error);
    }
    console_cover(console, &PREVIEW_VIEW, shown);
    return shown;
}

static void await_preview(PreviewView *shown)
{
    shown->stage = STAGE_WAITING;
    shown->opened_ms = clock_wall_ms();
    shown->problem = (Error){0};
    shown->can_apply = false;
    shown->console->outdated = true;
}

static void ask_requester(Console *console, void *state, int argument)
{
    (void)argument;
    PreviewView *shown = state;
    if (pending_preview_ask(console->store, shown->record.id, &shown->problem)) {
        await_preview(shown);
    } else {
        error_prefix(&shown->problem, "No preview");
    }
}

void preview_view_open(Console *console, int64_t id)
{
    PreviewView *shown = cover_with_preview(console, id);
    Error why; /* asking gives the reason again */
    if (!shown) {
        return;
    }
    if (!record_is_open(&shown->record)) {
        take_stored(shown);
    } else if (pending_preview_state(console->store, id, &why) == PREVIEW_READY) {
        await_preview(shown);
    } else {
        ask_requester(console, shown, 0);
    }
}

void preview_view_report(Console *console, int64_t id, const Error *problem)
{
    PreviewView *shown = console->covering ? console->cover.state : cover_with_preview(console, id);
    if (shown) {
        shown->problem = *problem;
    }
}

static void go_back(Console *console, void *state, int argument)
{
    (void)state;
    (void)argument;
    console_uncover(console);
}

static void stop(Console *console, void *state, int argument)
{
    (void)argument;
    previewing_cancel(console->store, ((PreviewView *)state)->record.id);
    console_uncover(console);
}

static const char *stop_obstacle(const void *state, int argument)
{
    (void)argument;
    return ((const PreviewView *)state)->stage == STAGE_WAITING ? NULL : "No preview is running.";
}

static const char *answer_obstacle(const void *state, int scope)
{
    const Record *record = &((const PreviewView *)state)->record;
    if (!record_is_open(record)) {
        return "It is not waiting for an answer.";
    }
    return scope == SCOPE_NONE ? NULL : pending_scope_obstacle(record, (Scope)scope);
}

static const char *again_obstacle(const void *state, int argument)
{
    (void)argument;
    return ((const PreviewView *)state)->stage == STAGE_WAITING
               ? "It is running now."
               : answer_obstacle(state, SCOPE_NONE);
}

static void approve(Console *console, void *state, int scope)
{
    pending_approve_whole(console, &((PreviewView *)state)->record, (Scope)scope);
}

static const char *apply_obstacle(const void *state, int argument)
{
    (void)argument;
    const PreviewView *shown = state;
    return shown->can_apply ? NULL : shown->why_not_apply.message;
}

static const char *undo_obstacle(const void *state, int argument)
{
    (void)argument;
    const PreviewView *shown = state;
    return shown->can_undo ? NULL : shown->why_not_undo.message;
}

static Reader *reader_of(void *state)
{
    return &((PreviewView *)state)->reader;
}

static const char *read_obstacle(const void *state, int argument)
{
    (void)argument;
    return ((const PreviewView *)state)->stage == STAGE_READY ? NULL : "There is nothing to read.";
}

static void scroll(Console *console, void *state, int rows)
{
    (void)console;
    reader_scroll(reader_of(state), rows);
}

static void turn_page(Console *console, void *state, int pages)
{
    scroll(console, state, pages * larger(1, reader_of(state)->page - 1));
}

static void skip(Console *console, void *state, int direction)
{
    (void)console;
    reader_skip(reader_of(state), direction);
}

static void jump(Console *console, void *state, int direction)
{
    (void)console;
    reader_jump(reader_of(state), direction);
}

static void toggle_wrapping(Console *console, void *state, int argument)
{
    (void)console;
    (void)argument;
    Reader *reader = reader_of(state);
    reader->cuts = !reader->cuts;
    reader->column = 0;
}

static void move_sideways(Console *console, void *state, int columns)
{
    (void)console;
    Reader *reader = reader_of(state);
    reader->column = larger(0, reader->column + columns);
}

static const char *sideways_obstacle(const void *state, int argument)
{
    (void)argument;
    return ((const PreviewView *)state)->reader.cuts ? NULL
                                                     : "Long lines are wrapped. w cuts them.";
}

/* clang-format off */
static const KeyBinding BINDINGS[] = {
    {{PRESS_ESCAPE}, "Esc", "back", "Go back, answering nothing",
     BINDING_MOVES, 0, go_back, NULL},
    {{'a'}, "a", "apply", "Apply exactly these changes, without running the command again",
     BINDING_ANSWERS, 0, preview_view_ask_to_apply, apply_obstacle},
    {{'o'}, "o", "once", "Allow the request once: the command runs afresh",
     BINDING_ANSWERS, SCOPE_ONCE, approve, answer_obstacle},
    {{'d'}, "d", "deny", "Deny it, with a message for the agent if you like",
     BINDING_ANSWERS, SCOPE_NONE, pending_deny_shown, answer_obstacle},
    {{'u'}, "u", "undo", "Undo what was applied",
     BINDING_ANSWERS_RARELY, 0, preview_view_ask_to_undo, undo_obstacle},
    {{'x'}, "x", "stop", "Stop a preview that is still running",
     BINDING_ACTS, 0, stop, stop_obstacle},
    {{' ', PRESS_PAGE_DOWN}, "Space", "more", "Scroll a page down (or PgDn)",
     BINDING_MOVES, 1, turn_page, read_obstacle},
    {{'b', PRESS_PAGE_UP}, "b", "up", "Scroll a page up (or PgUp)",
     BINDING_MOVES, -1, turn_page, read_obstacle},
    {{'n', ']'}, "n", "file", "Go to the next file (or ])", BINDING_MOVES, 1, skip, read_obstacle},
    {{'N', '['}, "N", NULL, "Go to the previous file (or [)", BINDING_MOVES, -1, skip, read_obstacle},
    {{'s'}, "s", "session", "Allow it, and remember that for its session",
     BINDING_ANSWERS_RARELY, SCOPE_SESSION, approve, answer_obstacle},
    {{'p'}, "p", "permanent", "Allow it, and remember that until revoked",
     BINDING_ANSWERS_RARELY, SCOPE_PERMANENT, approve, answer_obstacle},
    {{'r'}, "r", "again", "Preview it again, on the workspace as it is now",
     BINDING_ACTS, 0, ask_requester, again_obstacle},
    {{'w'}, "w", "wrap", "Cut long lines, or wrap them again",
     BINDING_ACTS, 0, toggle_wrapping, read_obstacle},
    {{'h', PRESS_LEFT}, "h", "left", "While long lines are cut, move left (or the arrow)",
     BINDING_MOVES, -SIDEWAYS_COLUMNS, move_sideways, sideways_obstacle},
    {{'l', PRESS_RIGHT}, "l", "right", "Move right (or the arrow)",
     BINDING_MOVES, SIDEWAYS_COLUMNS, move_sideways, sideways_obstacle},
    {{'j', PRESS_DOWN}, "j/↓", NULL, "Scroll a line down", BINDING_MOVES, 1, scroll, read_obstacle},
    {{'k', PRESS_UP}, "k/↑", NULL, "Scroll a line up", BINDING_MOVES, -1, scroll, read_obstacle},
    {{'g', PRESS_HOME}, "g/Home", NULL, "Go to the summary", BINDING_MOVES, -1, jump, read_obstacle},
    {{'G', PRESS_END}, "G/End", NULL, "Go to the end", BINDING_MOVES, 1, jump, read_obstacle},
    {.label = NULL},
};
/* clang-format on */

const View PREVIEW_VIEW = {
    .name = "Preview",
    .noun = "preview",
    .when_gone = "That request has moved on. Nothing was done.",
    .bindings = BINDINGS,
    .load = load,
    .draw = preview_view_draw,
    .close = close_preview,
};
