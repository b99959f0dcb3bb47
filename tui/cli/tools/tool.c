#include "engine/admin/tools.h"
#include "engine/base/path.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/cli/run/request_options.h"
#include "tui/cli/run/runner.h"

#include <inttypes.h>

static json_t *lines_to_json(Arena *arena, const ToolLines *lines)
{
    json_t *list = json_new_array(arena);
    for (size_t i = 0; i < lines->count; i++) {
        const ToolLine *line = &lines->items[i];
        json_t *object = json_new_object(arena);
        if (line->op != ' ') {
            json_put_string(arena, object, "op", line->op == '+' ? "+" : "-");
        }
        json_put_string(arena, object, "kind", line->kind);
        json_put_string(arena, object, "value", line->value);
        json_push(arena, list, object);
    }
    return list;
}

static json_t *tool_to_json(Arena *arena, const Tool *tool)
{
    json_t *object = json_new_object(arena);
    json_put_string(arena, object, "name", tool->name);
    json_put_string(arena, object, "stage", STAGE_NAMES[tool->stage]);
    json_put_number(arena, object, "successes", tool->successes);
    json_put_string(arena, object, "description", tool->description);
    json_put_string(arena, object, "manifest", tool->manifest_path);
    json_put_string(arena, object, "problem", tool->problem);
    json_put_string(arena, object, "reason", tool->demotion.reason);
    json_put(arena, object, "diff", lines_to_json(arena, &tool->changes));
    return object;
}

static const char *standing(Arena *arena, const Tool *tool)
{
    if (tool->stage == STAGE_TRIAL) {
        return str_format(arena, "trial, %" PRId64 " of %" PRId64, tool->successes,
                          tool->successes_needed);
    }
    return tool->rejected ? "draft, rejected" : STAGE_NAMES[tool->stage];
}

static void print_lines(Arena *arena, const char *title, const ToolLines *lines)
{
    if (lines->count) {
        print_line(arena, "%s", title);
    }
    for (size_t i = 0; i < lines->count; i++) {
        const ToolLine *line = &lines->items[i];
        print_line(arena, "%c %-11s  %s", line->op, line->kind, line->value);
    }
}

static void print_demotion(Arena *arena, const Demotion *demotion)
{
    if (demotion->reason) {
        print_line(arena, "Returned to draft (%s): %s", demotion->reason, demotion->explanation);
    }
    if (demotion->requested) {
        print_line(arena, "  %-11s  %s", "requested", demotion->requested);
    }
    for (size_t i = 0; i < demotion->approved.count; i++) {
        print_line(arena, "  %-11s  %s", "approved", demotion->approved.items[i]);
    }
}

static void print_tool(const Cli *cli, const Tool *tool)
{
    Arena *arena = cli->arena;
    print_line(arena, "%s%s%s", tool->name, *tool->description ? ": " : "", tool->description);
    print_line(arena, "  %-11s  %s", "manifest",
               path_abbreviate_home(arena, cli->engine->host.home, tool->manifest_path));
    if (tool->problem) {
        print_line(arena, "  %-11s  %s", "problem", tool->problem);
    }
    print_demotion(arena, &tool->demotion);
    print_lines(arena, "Changes since it was last approved", &tool->changes);
    print_lines(arena, "Declaration", &tool->declaration);
    print_lines(arena, "Capabilities", &tool->capabilities);
}

static bool get(Cli *cli, Tool *tool)
{
    return tool_get(cli->engine, cli->arena, cli->operands.items[0], tool, &cli->error);
}

static int add(Cli *cli)
{
    Tool tool;
    if (!tool_add(cli->engine, cli->arena, cli->operands.items[0], &tool, &cli->error)) {
        return cli_fail(cli);
    }
    if (tool.stage == STAGE_DRAFT) {
        print_line(cli->arena,
                   "Added %s as a draft. The owner approves it in the console, or with "
                   "'bailiff tool approve %s'.",
                   tool.name, tool.name);
    } else {
        print_line(cli->arena, "%s is unchanged (%s).", tool.name, standing(cli->arena, &tool));
    }
    return STATUS_OK;
}

static int list(Cli *cli)
{
    Arena *arena = cli->arena;
    Tools tools = {0};
    if (!tools_list(cli->engine, arena, &tools, &cli->error)) {
        return cli_fail(cli);
    }
    const bool json = cli_has(cli, "--json");
    for (size_t i = 0; i < tools.count; i++) {
        const Tool *tool = &tools.items[i];
        if (json) {
            print_json(arena, tool_to_json(arena, tool));
        } else {
            print_line(arena, "%-20s  %-15s  %s", tool->name, standing(arena, tool),
                       tool->problem ? tool->problem : tool->description);
        }
    }
    if (!json && tools.count == 0) {
        print_line(arena, "No tools. 'bailiff tool add FILE' declares one.");
    }
    return STATUS_OK;
}

static int show(Cli *cli)
{
    Tool tool;
    if (!get(cli, &tool)) {
        return cli_fail(cli);
    }
    print_tool(cli, &tool);
    print_line(cli->arena, "Stage: %s", standing(cli->arena, &tool));
    return STATUS_OK;
}

static int approve(Cli *cli)
{
    Tool tool;
    if (!get(cli, &tool) ||
        !tool_approve(cli->engine, tool.name, tool.version, ANSWERED_BY_CLI, &cli->error)) {
        return cli_fail(cli);
    }
    print_tool(cli, &tool);
    if (tool.successes_needed) {
        print_line(cli->arena, "Approved %s for trial: each run asks until %" PRId64 " succeed%s.",
                   tool.name, tool.successes_needed, tool.successes_needed == 1 ? "s" : "");
    } else {
        print_line(cli->arena, "Approved %s. It is verified, since trial_runs is 0.", tool.name);
    }
    return STATUS_OK;
}

static int revoke_approval(Cli *cli)
{
    if (!tool_revoke(cli->engine, cli->operands.items[0], ANSWERED_BY_CLI, &cli->error)) {
        return cli_fail(cli);
    }
    print_line(cli->arena, "%s is a draft again.", cli->operands.items[0]);
    return STATUS_OK;
}

static int run(Cli *cli)
{
    Request request = {
        .subject = {.kind = SUBJECT_TOOL, .tool = {cli->operands.items[0], cli_values(cli, "-p")}}};
    if (!request_read_options(cli, &request) || !runner_read_options(cli, &request)) {
        return cli_fail_usage(cli);
    }
    return runner_run(cli, &request);
}

const Command TOOL_ADD_COMMAND = {
    .name = "tool add",
    .operands = "FILE",
    .summary = "Declare a tool from its manifest, as a draft",
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff tool add tools/word-count.yaml",
    .run = add,
};

const Command TOOL_LIST_COMMAND = {
    .name = "tool list",
    .summary = "List the tools, and how far each is trusted",
    .options = JSON_ONLY_OPTIONS,
    .examples = "bailiff tool list",
    .run = list,
};

const Command TOOL_SHOW_COMMAND = {
    .name = "tool show",
    .operands = "NAME",
    .summary = "Show what a tool may do, and what has changed",
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff tool show word-count",
    .run = show,
};

const Command TOOL_APPROVE_COMMAND = {
    .name = "tool approve",
    .operands = "NAME",
    .summary = "Let a draft tool start its trial",
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff tool approve word-count",
    .run = approve,
};

const Command TOOL_REVOKE_COMMAND = {
    .name = "tool revoke",
    .operands = "NAME",
    .summary = "Return a tool to draft",
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff tool revoke word-count",
    .run = revoke_approval,
};

static const Option RUN_OPTIONS[] = {
    {"-p", "KEY=VALUE", "a parameter; give a key again for a list", true},
    {"--workspace", "DIR", "the project; by default the nearest directory with .git", false},
    {"--session", "ID", "by default BAILIFF_SESSION, else the terminal's", false},
    RUNNER_OPTIONS,
    {0},
};

const Command TOOL_RUN_COMMAND = {
    .name = "tool run",
    .operands = "NAME",
    .summary = "Run a tool with exactly the access that it declares",
    .options = RUN_OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .runs_child = true,
    .examples = "bailiff tool run word-count -p input=README.md",
    .run = run,
};
