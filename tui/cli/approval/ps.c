#include "engine/admin/running.h"
#include "engine/base/clock.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/cli/run/request_options.h"
#include "tui/format.h"

#include <inttypes.h>

static const char *describe_state(Arena *arena, const Record *record)
{
    if (record->outcome == OUTCOME_RUNNING) {
        const int64_t elapsed_ms = clock_wall_ms() - record->started_ms;
        return str_format(arena, "running%s for %s",
                          record->capabilities.background ? " in the background" : "",
                          format_duration(arena, elapsed_ms > 0 ? elapsed_ms : 0));
    }
    return record->outcome == OUTCOME_SUCCESS
               ? str_format(arena, "ended with status %d", record->exit_code)
               : OUTCOME_NAMES[record->outcome];
}

static void print_run(const Cli *cli, const Record *record)
{
    Arena *arena = cli->arena;
    const Strings ports = running_ports(cli->engine, arena, record);
    print_line(arena, "#%" PRId64 "  %s", record->id, record->command);
    print_line(arena, "    %s, session %s%s%s", describe_state(arena, record), record->session,
               ports.count ? ", listening on " : "", strings_join(arena, &ports, " "));
}

static int show_one(Cli *cli, const char *session)
{
    Arena *arena = cli->arena;
    int64_t id = 0;
    Record record;
    Text output = text_new(arena);
    if (!cli_id(cli, &id)) {
        return cli_fail_usage(cli);
    }
    if (!running_show(cli->engine, arena, session, id, &record, &output, &cli->error)) {
        return cli_fail(cli);
    }
    if (cli_has(cli, "--json")) {
        json_t *object = running_to_json(cli->engine, arena, &record);
        json_put(arena, object, "output",
                 json_new_bytes(arena, text_string(&output), output.length));
        print_json(arena, object);
        return STATUS_OK;
    }
    print_run(cli, &record);
    print_command_output(arena, &output);
    return STATUS_OK;
}

static int list_runs(Cli *cli)
{
    const char *session = NULL;
    if (!request_read_reach(cli, &session)) {
        return cli_fail_usage(cli);
    }
    if (cli->operands.count) {
        return show_one(cli, session);
    }
    Records runs = {0};
    if (!running_list(cli->engine, cli->arena, session, &runs, &cli->error)) {
        return cli_fail(cli);
    }
    const bool json = cli_has(cli, "--json");
    for (size_t i = 0; i < runs.count; i++) {
        if (json) {
            print_json(cli->arena, running_to_json(cli->engine, cli->arena, &runs.items[i]));
        } else {
            print_run(cli, &runs.items[i]);
        }
    }
    if (!json && runs.count == 0) {
        print_line(cli->arena, "Nothing is running.");
    }
    return STATUS_OK;
}

static const Option OPTIONS[] = {
    {"--json", NULL, "print JSON", false},
    REACH_OPTIONS,
    {0},
};

const Command PS_COMMAND = {
    .name = "ps",
    .operands = "[ID]",
    .summary = "List the running commands, or show one with its latest output",
    .options = OPTIONS,
    .most_operands = 1,
    .examples = "bailiff ps\n"
                "bailiff ps 41",
    .run = list_runs,
};
