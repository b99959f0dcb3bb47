/* The Grants view: what is settled without a question, and what could be. */
#include "tui/console/grants/grants.h"

#include "engine/approval/sessions.h"
#include "engine/config/rule_file.h"

#include <stdio.h>
#include <string.h>

enum { FAR = 1 << 20 };

typedef enum { CHANGE_ADD, CHANGE_DISMISS, CHANGE_REVOKE, CHANGE_END } Change;

static int64_t selected_subject(const GrantsView *grants_view)
{
    const GrantRow *entry = grants_view_selected(grants_view);
    return entry ? entry->subject : 0;
}

static bool passes(const GrantRow *entry, const char *filter)
{
    const char *const fields[] = {entry->title, entry->scope, entry->workspace, entry->source,
                                  entry->kind == ROW_GRANT ? entry->grant->session : NULL};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i] && strcasestr(fields[i], filter)) {
            return true;
        }
    }
    return entry->kind == ROW_PROBLEM;
}

/* The selection follows `subject`. If that has gone, it keeps its place. */
static void sift(GrantsView *grants_view, int64_t subject)
{
    grants_view->shown_count = 0;
    for (size_t i = 0; i < grants_view->all.count; i++) {
        const GrantRow *entry = &grants_view->all.items[i];
        if (passes(entry, grants_view->filter)) {
            if (entry->subject == subject) {
                grants_view->selected = grants_view->shown_count;
            }
            grants_view->shown[grants_view->shown_count++] = entry;
        }
    }
    grants_view->selected = larger(0, smaller(grants_view->selected, grants_view->shown_count - 1));
    if (selected_subject(grants_view) != subject) {
        grants_view->scroll = (Scroll){0};
    }
}

static bool load(Console *console, void *state, Arena *arena, Error *error)
{
    GrantsView *grants_view = state;
    if (console->slots[console->view].state != state) {
        *grants_view = (GrantsView){0};
        return true;
    }
    GrantRows all = {0};
    if (!grants_view_read(console, arena, &all, error)) {
        return false;
    }
    const int64_t subject = selected_subject(grants_view);
    grants_view->all = all;
    grants_view->shown = arena_array(arena, all.count, sizeof(const GrantRow *));
    sift(grants_view, subject);
    return true;
}

static void reload(Console *console, void *state, int argument)
{
    (void)state;
    (void)argument;
    console->outdated = true;
}

static void select_by(Console *console, void *state, int step)
{
    (void)console;
    GrantsView *grants_view = state;
    grants_view->selected =
        larger(0, smaller(grants_view->selected + step, grants_view->shown_count - 1));
    grants_view->scroll = (Scroll){0};
}

static const char *select_obstacle(const void *state, int step)
{
    (void)step;
    return ((const GrantsView *)state)->shown_count < 2 ? "There is no other row." : NULL;
}

static void turn_page(Console *console, void *state, int pages)
{
    (void)console;
    scroll_turn(&((GrantsView *)state)->scroll, pages);
}

static const char *page_obstacle(const void *state, int pages)
{
    (void)pages;
    return scroll_obstacle(&((const GrantsView *)state)->scroll);
}

static void set_filter(GrantsView *grants_view, const char *text, bool filtering)
{
    const int64_t subject = selected_subject(grants_view);
    /* It has room for all that a prompt takes. */
    (void)snprintf(grants_view->filter, sizeof grants_view->filter, "%s", text);
    grants_view->filtering = filtering;
    grants_view->selected = 0;
    sift(grants_view, subject);
}

static void filter_typed(Console *console, void *state, const char *text)
{
    (void)console;
    set_filter(state, text ? text : "", text != NULL);
}

static void filter_entered(Console *console, void *state, int argument, const char *text)
{
    (void)console;
    (void)argument;
    set_filter(state, text, false);
}

static void start_filter(Console *console, void *state, int argument)
{
    set_filter(state, "", true);
    console->subject = 0; /* it is about no row, so it outlasts the selection */
    console_ask(console, (Prompt){PROMPT_TEXT, ROLE_ACCENT, argument, filter_entered}, "Filter:");
    console->typing = filter_typed;
}

static void clear_filter(Console *console, void *state, int argument)
{
    filter_entered(console, state, argument, "");
}

static const char *filter_obstacle(const void *state, int clears)
{
    const GrantsView *grants_view = state;
    if (clears) {
        return *grants_view->filter ? NULL : "There is no filter.";
    }
    return grants_view->all.count > 0 ? NULL : "There is nothing to filter.";
}

/* The row that was drawn, if it is still the selected one. Else NULL, with a notice. */
static const GrantRow *drawn_entry(Console *console, const GrantsView *grants_view)
{
    const GrantRow *entry = grants_view_selected(grants_view);
    if (entry && entry->subject == console->subject) {
        return entry;
    }
    console_notify(console, ROLE_DANGER, "%s", VIEWS[console->view]->when_gone);
    return NULL;
}

static bool apply(Console *console, const GrantRow *entry, Change change, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(console->arena);
    size_t count = 0;
    if (change == CHANGE_REVOKE) {
        return grants_revoke(console->store, entry->grant->id, ANSWERED_BY_CONSOLE, error);
    }
    if (change == CHANGE_END) {
        return session_end(console->store, entry->title, ANSWERED_BY_CONSOLE, &count, error) &&
               engine_release_session(console->engine, scratch, entry->title, &(Strings){0}, error);
    }
    if (change == CHANGE_DISMISS) {
        return suggestion_dismiss(console->store, entry->suggestion, error);
    }
    Rules rules = {0};
    VECTOR_PUSH(scratch, &rules, *entry->rule);
    return rule_file_add(scratch, &console->engine->host, &rules, &count, error);
}

static const struct {
    GrantRowKind kind;
    const char *question;
    const char *done;
    const char *otherwise;
} CHANGES[] = {
    [CHANGE_ADD] = {ROW_SUGGESTION, "Add this rule, for every workspace? y/n", "Added the rule",
                    "Only a suggested rule can be added."},
    [CHANGE_DISMISS] = {ROW_SUGGESTION, "Never suggest this rule again? y/n", "Dismissed",
                        "Only a suggested rule can be dismissed."},
    [CHANGE_REVOKE] = {ROW_GRANT, "Revoke this grant? y/n", "Revoked",
                       "Only a grant can be revoked."},
    [CHANGE_END] = {ROW_SESSION, "End this session, with its grants and its /tmp? y/n",
                    "Ended the session", "Only a session can be ended."},
};

static void make_change(Console *console, void *state, int change, const char *typed)
{
    (void)typed;
    const GrantRow *entry = drawn_entry(console, state);
    if (!entry) {
        return;
    }
    Error error;
    if (apply(console, entry, (Change)change, &error)) {
        console_notify(console, ROLE_GOOD, "%s: %s", CHANGES[change].done, entry->title);
    } else {
        console_notify(console, ROLE_DANGER, "Nothing was changed: %s", error.message);
    }
    console->outdated = true;
}

static void confirm(Console *console, void *state, int change)
{
    if (drawn_entry(console, state)) {
        console_ask(console, (Prompt){PROMPT_KEY, ROLE_WARNING, change, make_change}, "%s",
                    CHANGES[change].question);
    }
}

static const char *change_obstacle(const void *state, int change)
{
    const GrantRow *entry = grants_view_selected(state);
    if (entry && entry->kind == ROW_RULE) {
        return "To change or remove a rule, edit the line shown under From.";
    }
    return entry && entry->kind == CHANGES[change].kind ? NULL : CHANGES[change].otherwise;
}

/* clang-format off */
static const KeyBinding BINDINGS[] = {
    {{'a'}, "a", "add rule", "Add the suggested rule to rules.yaml",
     BINDING_ANSWERS, CHANGE_ADD, confirm, change_obstacle},
    {{'d'}, "d", "dismiss", "Never suggest this rule again",
     BINDING_ANSWERS, CHANGE_DISMISS, confirm, change_obstacle},
    {{'r'}, "r", "revoke", "Revoke the grant",
     BINDING_ANSWERS, CHANGE_REVOKE, confirm, change_obstacle},
    {{'e'}, "e", "end session", "End the session, and revoke its grants",
     BINDING_ANSWERS, CHANGE_END, confirm, change_obstacle},
    {{'/'}, "/", "filter", "Show only the rows that hold some text",
     BINDING_ACTS, false, start_filter, filter_obstacle},
    {{PRESS_ESCAPE}, "Esc", "show all", "Clear the filter",
     BINDING_MOVES, true, clear_filter, filter_obstacle},
    {{' ', PRESS_PAGE_DOWN}, "Space", "more", "Scroll the details down (or PgDn)",
     BINDING_MOVES, 1, turn_page, page_obstacle},
    {{'b', PRESS_PAGE_UP}, "b", "back", "Scroll the details up (or PgUp)",
     BINDING_MOVES, -1, turn_page, page_obstacle},
    {{'j', PRESS_DOWN}, "j/↓", "next", "Select the next row",
     BINDING_MOVES, 1, select_by, select_obstacle},
    {{'k', PRESS_UP}, "k/↑", "previous", "Select the previous row",
     BINDING_MOVES, -1, select_by, select_obstacle},
    {{'g', PRESS_HOME}, "g/Home", NULL, "Select the first row",
     BINDING_MOVES, -FAR, select_by, select_obstacle},
    {{'G', PRESS_END}, "G/End", NULL, "Select the last row",
     BINDING_MOVES, FAR, select_by, select_obstacle},
    {{'R'}, "R", "reload", "Read the rules' files again",
     BINDING_MOVES, 0, reload, NULL},
    {.label = NULL},
};
/* clang-format on */

const View GRANTS_VIEW = {
    .name = "Grants",
    .noun = "row",
    .when_gone = "That row has just changed. Nothing was done.",
    .state_size = sizeof(GrantsView),
    .bindings = BINDINGS,
    .load = load,
    .draw = grants_view_draw,
};
