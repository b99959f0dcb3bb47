/* The History view's keys. They only say what is wanted: work.c fetches it. */
#include "tui/console/history/history.h"

#include "engine/base/path.h"
#include "tui/console/preview/preview.h"
#include "tui/console/regrant.h"
#include "tui/moment.h"

#include <stdio.h>
#include <string.h>

static bool load(Console *console, void *state, Arena *arena, Error *error)
{
    (void)console;
    (void)arena;
    (void)error;
    ((HistoryView *)state)->store_changed = true;
    return true;
}

static void abandon_export(void *state)
{
    HistoryView *view = state;
    if (view->export_arena) {
        history_view_end_export(view);
    }
}

static void move(Console *console, void *state, int step)
{
    (void)console;
    HistoryView *view = state;
    HistoryWindow *window = &view->window;
    window->selected = larger(0, smaller(window->selected + step, window->count - 1));
    view->following = false;
}

static void move_page(Console *console, void *state, int pages)
{
    HistoryView *view = state;
    const int step = pages * smaller(view->page, WINDOW_MARGIN);
    view->window.top += step;
    move(console, state, step);
}

static void jump(Console *console, void *state, int direction)
{
    (void)console;
    HistoryView *view = state;
    const HistoryExtent *extent = &view->source.extent;
    window_restart(&view->window, direction < 0 ? extent->last : extent->first - 1);
    view->following = false;
    view->stopped = false;
}

static void follow(Console *console, void *state, int argument)
{
    (void)argument;
    HistoryView *view = state;
    if (view->following) {
        view->following = false;
    } else {
        jump(console, state, -1);
        view->following = true;
    }
}

static void turn_page(Console *console, void *state, int pages)
{
    (void)console;
    HistoryView *view = state;
    scroll_turn(&view->scroll, pages);
    view->following = false;
}

static const char *page_obstacle(const void *state, int pages)
{
    (void)pages;
    return scroll_obstacle(&((const HistoryView *)state)->scroll);
}

static void toggle_opened(Console *console, void *state, int argument)
{
    (void)console;
    (void)argument;
    HistoryView *view = state;
    view->opened = !view->opened;
}

static void copy_typed(char *destination, const char *text)
{
    (void)snprintf(destination, TYPED_SIZE, "%s", text); /* a prompt holds no more than that */
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

static void set_typed(HistoryView *view, TypedFilter which, const char *text)
{
    if (!str_equal(view->typed[which], text) || which == TYPED_SINCE) {
        copy_typed(view->typed[which], text);
        HistoryFilter *filter = &view->source.filter;
        filter->search = unless_empty(view->typed[TYPED_SEARCH]);
        filter->session = unless_empty(view->typed[TYPED_SESSION]);
        filter->tool = unless_empty(view->typed[TYPED_TOOL]);
        history_view_refilter(view);
    }
}

static void accept_filter(Console *console, void *state, int which, const char *text)
{
    HistoryView *view = state;
    view->asking = false;
    if (which == TYPED_SINCE) {
        int64_t since_ms = 0;
        if (*text && !moment_parse(text, &since_ms)) {
            console_notify(console, ROLE_WARNING, "Type %s.", MOMENT_FORMS);
            return;
        }
        view->source.filter.since_ms = since_ms;
    }
    set_typed(view, (TypedFilter)which, text);
}

static void note_closing(Console *console, void *state, const char *text)
{
    (void)console;
    ((HistoryView *)state)->asking = text != NULL;
}

static void search_as_typed(Console *console, void *state, const char *text)
{
    HistoryView *view = state;
    note_closing(console, state, text);
    set_typed(view, TYPED_SEARCH, text ? text : view->search_before);
}

/* These prompts are about no request, so they outlast a change of the one on screen. */
static void ask(Console *console, HistoryView *view, Prompt prompt, const char *question,
                TypingListener typing)
{
    view->asking = true;
    console->subject = 0;
    console_ask(console, prompt, "%s", question);
    console->typing = typing;
}

static void ask_for_filter(Console *console, void *state, int which)
{
    static const char *const QUESTIONS[] = {
        [TYPED_SEARCH] = "Search commands:",
        [TYPED_SESSION] = "Only the session (Ctrl-U clears):",
        [TYPED_TOOL] = "Only the tool (Ctrl-U clears):",
        [TYPED_SINCE] = "Only since (2h, 7d, 2026-03-01):",
    };
    HistoryView *view = state;
    copy_typed(view->search_before, view->typed[TYPED_SEARCH]);
    ask(console, view, (Prompt){PROMPT_TEXT, ROLE_ACCENT, which, accept_filter}, QUESTIONS[which],
        which == TYPED_SEARCH ? search_as_typed : note_closing);
    const char *const suggestions[TYPED_COUNT] = {
        [TYPED_SESSION] = view->shown.session, [TYPED_TOOL] = view->shown.tool};
    if (suggestions[which] && strlen(suggestions[which]) < PROMPT_TEXT_SIZE) {
        text_add(&console->typed, suggestions[which]);
    }
}

/* All, then each of the bits up to `last` alone, then all again. */
static unsigned next_choice(unsigned chosen, unsigned last)
{
    return chosen == 0 ? 1 : (chosen << 1) & ((2U << last) - 1);
}

static void next_level(Console *console, void *state, int argument)
{
    (void)console;
    (void)argument;
    HistoryView *view = state;
    view->source.filter.risks = next_choice(view->source.filter.risks, RISK_DANGEROUS);
    history_view_refilter(view);
}

static void next_outcome(Console *console, void *state, int argument)
{
    (void)console;
    (void)argument;
    HistoryView *view = state;
    view->source.filter.outcomes = next_choice(view->source.filter.outcomes, OUTCOME_INTERRUPTED);
    history_view_refilter(view);
}

static void clear_filters(Console *console, void *state, int argument)
{
    (void)console;
    (void)argument;
    HistoryView *view = state;
    view->source.filter = (HistoryFilter){0};
    memset(view->typed, 0, sizeof view->typed);
    history_view_refilter(view);
}

static const char *clear_obstacle(const void *state, int argument)
{
    (void)argument;
    return history_view_is_filtered(state) ? NULL : "No filter is set.";
}

static const char *keep(Arena *arena, const char *text)
{
    return text ? str_copy(arena, text) : NULL;
}

static void start_export(Console *console, void *state, int argument, const char *name)
{
    (void)argument;
    HistoryView *view = state;
    view->asking = false;
    Arena *arena = arena_child(console->arena);
    HistoryFilter filter = view->source.filter; /* the owner may change it meanwhile */
    filter.search = keep(arena, filter.search);
    filter.session = keep(arena, filter.session);
    filter.tool = keep(arena, filter.tool);
    const Host *host = &console->engine->host;
    const char *path =
        path_join(arena, host->cwd, path_expand_home(arena, host->home, keep(arena, name)));
    Error error;
    if (export_open(console->store, arena, &filter, path, &view->export, &error)) {
        view->export_arena = arena;
    } else {
        console_notify(console, ROLE_DANGER, "Nothing was exported: %s", error.message);
        arena_free(arena);
    }
}

static void ask_for_export(Console *console, void *state, int argument)
{
    ask(console, state, (Prompt){PROMPT_TEXT, ROLE_ACCENT, argument, start_export},
        "Export to a new .jsonl or .csv file:", note_closing);
}

static const char *export_obstacle(const void *state, int argument)
{
    (void)argument;
    return ((const HistoryView *)state)->export_arena ? "An export is under way." : NULL;
}

static void verify(Console *console, void *state, int argument)
{
    (void)argument;
    history_view_verify(console, state);
}

static bool can_stop_search(const HistoryView *view)
{
    return !view->stopped && history_view_is_searching(view);
}

static void stop(Console *console, void *state, int argument)
{
    (void)argument;
    HistoryView *view = state;
    if (view->opened) {
        view->opened = false;
    } else if (view->export_arena) {
        history_view_end_export(view);
        console_notify(console, ROLE_WARNING, "The export was stopped, and its file removed.");
    } else if (can_stop_search(view)) {
        view->stopped = true;
    } else {
        view->chain = CHAIN_STOPPED;
    }
}

static const char *stop_obstacle(const void *state, int argument)
{
    (void)argument;
    const HistoryView *view = state;
    const bool busy = view->export_arena || can_stop_search(view) || view->chain == CHAIN_CHECKING;
    return busy || view->opened ? NULL : "There is nothing to stop.";
}

static const char *grant_obstacle(const void *state, int scope)
{
    (void)scope;
    const HistoryView *view = state;
    return regrant_obstacle(view->shown.id ? &view->shown : NULL);
}

static void open_preview(Console *console, void *state, int argument)
{
    (void)argument;
    HistoryView *view = state;
    view->following = false;
    preview_view_open(console, view->shown.id);
}

static const char *preview_obstacle(const void *state, int argument)
{
    (void)argument;
    const HistoryView *view = state;
    const bool waits = view->shown.id && record_is_open(&view->shown);
    return waits || view->has_preview ? NULL : "No preview of this request is stored.";
}

/* On a narrow screen the request is hidden, so the first press only shows it. */
static void ask_to_undo(Console *console, void *state, int argument)
{
    HistoryView *view = state;
    view->following = false;
    if (console->subject != view->shown.id) {
        view->opened = true;
        console_notify(console, ROLE_PLAIN, "Press u again to undo this request.");
    } else if (console_is_arming(console)) {
        console_disarm(console);
        console_notify(console, ROLE_WARNING, "Ignored: this request has only just appeared.");
    } else {
        preview_view_ask_to_undo(console, state, argument);
    }
}

static const char *undo_obstacle(const void *state, int argument)
{
    (void)argument;
    const HistoryView *view = state;
    if (view->shown.id == 0) {
        return "No request is selected.";
    }
    return view->can_undo ? NULL : view->why_not_undo.message;
}

/* clang-format off */
static const KeyBinding BINDINGS[] = {
    {{PRESS_ESCAPE}, "Esc", "stop", "Close the request, or stop an export, search or check",
     BINDING_MOVES, 0, stop, stop_obstacle},
    {{'s'}, "s", "session", "Grant a denied or missed request for its session",
     BINDING_ANSWERS, SCOPE_SESSION, regrant, grant_obstacle},
    {{'p'}, "p", "permanent", "Grant it until revoked",
     BINDING_ANSWERS, SCOPE_PERMANENT, regrant, grant_obstacle},
    {{'u'}, "u", "undo", "Undo what it applied or removed",
     BINDING_ACTS, 0, ask_to_undo, undo_obstacle},
    {{'v'}, "v", "preview", "Open its preview",
     BINDING_ACTS, 0, open_preview, preview_obstacle},
    {{'/'}, "/", "search", "Search commands as you type",
     BINDING_ACTS, TYPED_SEARCH, ask_for_filter, NULL},
    {{PRESS_ENTER}, "Enter", "open", "Give the request more room, or less",
     BINDING_ACTS, 0, toggle_opened, NULL},
    {{'c'}, "c", "clear", "Clear the search and every filter",
     BINDING_ACTS, 0, clear_filters, clear_obstacle},
    {{'L'}, "L", "level", "Only one level, each in turn",
     BINDING_ACTS, 0, next_level, NULL},
    {{'O'}, "O", "outcome", "Only one outcome, each in turn",
     BINDING_ACTS, 0, next_outcome, NULL},
    {{'E'}, "E", "export", "Export what matches to a new file",
     BINDING_ACTS, 0, ask_for_export, export_obstacle},
    {{'f'}, "f", "follow", "Keep the newest request selected, or stop",
     BINDING_ACTS, 0, follow, NULL},
    {{'S'}, "S", "by session", "Only one session",
     BINDING_ACTS, TYPED_SESSION, ask_for_filter, NULL},
    {{'T'}, "T", "by tool", "Only one tool",
     BINDING_ACTS, TYPED_TOOL, ask_for_filter, NULL},
    {{'W'}, "W", "when", "Only since a time",
     BINDING_ACTS, TYPED_SINCE, ask_for_filter, NULL},
    {{'V'}, "V", NULL, "Verify the whole history again",
     BINDING_ACTS, 0, verify, NULL},
    {{' '}, "Space", "more", "Scroll the request down",
     BINDING_MOVES, 1, turn_page, page_obstacle},
    {{'b'}, "b", NULL, "Scroll the request up",
     BINDING_MOVES, -1, turn_page, page_obstacle},
    {{'j', PRESS_DOWN}, "j/↓", NULL, "Select an older request", BINDING_MOVES, 1, move, NULL},
    {{'k', PRESS_UP}, "k/↑", NULL, "Select a newer request", BINDING_MOVES, -1, move, NULL},
    {{PRESS_PAGE_DOWN}, "PgDn", NULL, "A page of older requests", BINDING_MOVES, 1, move_page, NULL},
    {{PRESS_PAGE_UP}, "PgUp", NULL, "A page of newer requests", BINDING_MOVES, -1, move_page, NULL},
    {{'g', PRESS_HOME}, "g/Home", NULL, "Select the newest", BINDING_MOVES, -1, jump, NULL},
    {{'G', PRESS_END}, "G/End", NULL, "Select the oldest", BINDING_MOVES, 1, jump, NULL},
    {.label = NULL},
};
/* clang-format on */

const View HISTORY_VIEW = {
    .name = "History",
    .noun = "request",
    .when_gone = "That request is no longer on screen. Nothing was done.",
    .state_size = sizeof(HistoryView),
    .bindings = BINDINGS,
    .load = load,
    .draw = history_view_draw,
    .work = history_view_work,
    .close = abandon_export,
};
