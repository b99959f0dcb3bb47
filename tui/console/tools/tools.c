/* The Tools view: declared tools, and how far each is trusted. */
#include "tui/console/tools/tools.h"

#include "engine/store/history.h"

enum { RUN_LIMIT = 5, FAR = 1 << 20 };

typedef enum { ACTION_APPROVE, ACTION_REJECT, ACTION_REVOKE } Action;

static size_t tool_widenings(const Tool *tool)
{
    size_t count = 0;
    for (size_t i = 0; i < tool->changes.count; i++) {
        count += tool->changes.items[i].widens;
    }
    return count;
}

static const Tool *selected_tool(const ToolsView *tools_view)
{
    return tools_view->rows.count > 0 ? &tools_view->rows.items[tools_view->selected].tool : NULL;
}

static bool is_same_question(const Tool *one, const Tool *other)
{
    return str_equal(one->name, other->name) && str_equal(one->version, other->version) &&
           one->stage == other->stage && one->rejected == other->rejected &&
           one->demotion.time_ms == other->demotion.time_ms;
}

static int64_t subject_for(ToolsView *tools_view, const Tool *tool)
{
    for (size_t i = 0; i < tools_view->rows.count; i++) {
        if (is_same_question(&tools_view->rows.items[i].tool, tool)) {
            return tools_view->rows.items[i].subject;
        }
    }
    return --tools_view->last_subject;
}

/* The selection follows its tool from stage to stage, and a changed one is shown from its top. */
static void carry_selection(ToolsView *tools_view, const ToolRows *rows)
{
    const ToolRow *was =
        tools_view->rows.count > 0 ? &tools_view->rows.items[tools_view->selected] : NULL;
    tools_view->selected = 0;
    for (size_t i = 0; was && i < rows->count; i++) {
        if (str_equal(rows->items[i].tool.name, was->tool.name)) {
            tools_view->selected = (int)i;
        }
    }
    if (!was || rows->count == 0 || rows->items[tools_view->selected].subject != was->subject) {
        tools_view->scroll = (Scroll){0};
    }
}

static bool list_again(Console *console, ToolsView *tools_view, Error *error)
{
    AUTO_ARENA Arena *arena = arena_child(console->arena);
    Tools tools = {0};
    if (!tools_list(console->engine, arena, &tools, error)) {
        return false;
    }
    ToolRows rows = {0};
    for (size_t i = 0; i < tools.count; i++) {
        VECTOR_PUSH(arena, &rows,
                    (ToolRow){tools.items[i], subject_for(tools_view, &tools.items[i])});
    }
    carry_selection(tools_view, &rows);
    Arena *outdated = tools_view->listing;
    tools_view->listing = arena;
    tools_view->rows = rows;
    tools_view->runs = (Records){0};
    arena = outdated;
    return true;
}

/* While the view is hidden, only its tab's count matters, so tools' files are read again only when
 * the store has news of a tool's stage. Other requests cost two small queries. */
static bool load(Console *console, void *state, Arena *arena, Error *error)
{
    ToolsView *tools_view = state;
    const bool showing = console->slots[console->view].state == state;
    int64_t position = 0;
    if (!history_position(console->store, &position, error)) {
        return false;
    }
    bool due = !tools_view->listing ||
               (showing && (!tools_view->fresh || position != tools_view->listed_at));
    if (!due && !history_tools_changed(console->store, tools_view->listed_at, &due, error)) {
        return false;
    }
    if (due && !list_again(console, tools_view, error)) {
        return false;
    }
    tools_view->listed_at = position;
    tools_view->fresh = showing;

    Records runs = {0};
    if (!showing) {
        tools_view->selected = 0; /* so that it opens on what waits */
        tools_view->scroll = (Scroll){0};
    } else if (tools_view->rows.count > 0) {
        const char *name = selected_tool(tools_view)->name;
        if (!history_of_tool(console->store, arena, name, RUN_LIMIT, &runs, error)) {
            return false;
        }
    }
    tools_view->runs = runs;
    return true;
}

static size_t waiting(const void *state)
{
    const ToolsView *tools_view = state;
    size_t count = 0;
    for (size_t i = 0; i < tools_view->rows.count; i++) {
        count += tool_awaits_review(&tools_view->rows.items[i].tool);
    }
    return count;
}

static void move(Console *console, void *state, int step)
{
    ToolsView *tools_view = state;
    const int row =
        larger(0, smaller(tools_view->selected + step, (int)tools_view->rows.count - 1));
    if (row != tools_view->selected) {
        tools_view->selected = row;
        tools_view->scroll = (Scroll){0};
        tools_view->runs = (Records){0};
        console->outdated = true; /* for its runs */
    }
}

static const char *move_obstacle(const void *state, int step)
{
    (void)step;
    return ((const ToolsView *)state)->rows.count < 2 ? "There is no other tool." : NULL;
}

static void turn_page(Console *console, void *state, int pages)
{
    (void)console;
    scroll_turn(&((ToolsView *)state)->scroll, pages);
}

static const char *page_obstacle(const void *state, int pages)
{
    (void)pages;
    return scroll_obstacle(&((const ToolsView *)state)->scroll);
}

/* The tool as it was drawn, whatever has been loaded or selected since. NULL, with a notice, when
 * that is no more. */
static const Tool *drawn_tool(Console *console, const ToolsView *tools_view)
{
    for (size_t i = 0; i < tools_view->rows.count; i++) {
        if (tools_view->rows.items[i].subject == console->subject) {
            return &tools_view->rows.items[i].tool;
        }
    }
    console_notify(console, ROLE_DANGER, "%s", VIEWS[console->view]->when_gone);
    return NULL;
}

static bool apply(Engine *engine, const Tool *tool, Action action, Error *error)
{
    if (action == ACTION_APPROVE) {
        return tool_approve(engine, tool->name, tool->version, ANSWERED_BY_CONSOLE, error);
    }
    if (action == ACTION_REJECT) {
        return tool_reject(engine, tool->name, tool->version, ANSWERED_BY_CONSOLE, error);
    }
    return tool_revoke(engine, tool->name, ANSWERED_BY_CONSOLE, error);
}

static void send_answer(Console *console, void *state, int action, const char *typed)
{
    static const char *const DONE[] = {
        [ACTION_APPROVE] = "approved", [ACTION_REJECT] = "rejected", [ACTION_REVOKE] = "revoked"};
    (void)typed;
    ToolsView *tools_view = state;
    const Tool *tool = drawn_tool(console, tools_view);
    if (!tool) {
        return;
    }
    Error error;
    if (apply(console->engine, tool, (Action)action, &error)) {
        console_notify(console, action == ACTION_APPROVE ? ROLE_GOOD : ROLE_WARNING, "%s is %s.",
                       tool->name, DONE[action]);
    } else {
        console_notify(console, ROLE_DANGER, "Not %s: %s", DONE[action], error.message);
    }
    tools_view->fresh = false;
    console->outdated = true;
}

/* More than it was trusted with before, or a history of reaching for secrets. */
static bool needs_typed_yes(const Tool *tool)
{
    return tool_widenings(tool) > 0 || str_equal(tool->demotion.reason, "sensitive_directory");
}

static void confirm(Console *console, void *state, int action)
{
    const Tool *tool = drawn_tool(console, state);
    if (!tool) {
        return;
    }
    const Prompt by_key = {PROMPT_KEY, ROLE_WARNING, action, send_answer};
    if (action == ACTION_REVOKE) {
        console_ask(console, by_key, "Revoke %s, and its successes? y/n", tool->name);
    } else if (needs_typed_yes(tool)) {
        console_ask(console, (Prompt){PROMPT_WORD, ROLE_DANGER, action, send_answer},
                    "Type yes to trust %s again:", tool->name);
    } else {
        console_ask(console, by_key, "Approve %s for trial? y/n", tool->name);
    }
}

/* It takes nothing away, and can be approved later, so it asks nothing. */
static void reject(Console *console, void *state, int action)
{
    send_answer(console, state, action, "");
}

static const char *answer_obstacle(const void *state, int action)
{
    const Tool *tool = selected_tool(state);
    if (!tool) {
        return "There is no tool.";
    }
    if (action == ACTION_REVOKE) {
        return tool->stage == STAGE_DRAFT ? "A draft has no trust to take back." : NULL;
    }
    if (tool->stage != STAGE_DRAFT) {
        return "It is approved already. Press r to revoke that.";
    }
    if (action == ACTION_REJECT) {
        return tool->rejected ? "It is rejected already." : NULL;
    }
    return tool->problem ? "It cannot be approved until its problem is put right." : NULL;
}

/* clang-format off */
static const KeyBinding BINDINGS[] = {
    {{'a'}, "a", "approve", "Approve the version on screen for trial",
     BINDING_ANSWERS, ACTION_APPROVE, confirm, answer_obstacle},
    {{'d'}, "d", "reject", "Turn this draft down, until it changes",
     BINDING_ANSWERS, ACTION_REJECT, reject, answer_obstacle},
    {{'r'}, "r", "revoke", "Return an approved tool to draft",
     BINDING_ANSWERS, ACTION_REVOKE, confirm, answer_obstacle},
    {{' ', PRESS_PAGE_DOWN}, "Space", "more", "Scroll the tool down (or PgDn)",
     BINDING_MOVES, 1, turn_page, page_obstacle},
    {{'b', PRESS_PAGE_UP}, "b", "back", "Scroll the tool up (or PgUp)",
     BINDING_MOVES, -1, turn_page, page_obstacle},
    {{'j', PRESS_DOWN}, "j/↓", "next", "Select the next tool",
     BINDING_MOVES, 1, move, move_obstacle},
    {{'k', PRESS_UP}, "k/↑", "previous", "Select the previous tool",
     BINDING_MOVES, -1, move, move_obstacle},
    {{'g', PRESS_HOME}, "g/Home", NULL, "Select the first tool",
     BINDING_MOVES, -FAR, move, move_obstacle},
    {{'G', PRESS_END}, "G/End", NULL, "Select the last tool",
     BINDING_MOVES, FAR, move, move_obstacle},
    {.label = NULL},
};
/* clang-format on */

const View TOOLS_VIEW = {
    .name = "Tools",
    .noun = "tool",
    .waiting_noun = "draft",
    .when_gone = "That tool has just changed. Nothing was answered.",
    .state_size = sizeof(ToolsView),
    .bindings = BINDINGS,
    .load = load,
    .draw = tools_view_draw,
    .waiting = waiting,
};
