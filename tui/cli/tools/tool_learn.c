#include "engine/manifest/manifest.h"
#include "engine/tools/learn.h"
#include "tui/cli/commands.h"
#include "tui/cli/run/request_options.h"
#include "tui/cli/run/runner.h"

#include <stdio.h>

enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NO_PROGRAM = 127 };

static bool read_name(Cli *cli, const char **name)
{
    *name = cli_value(cli, "--name");
    if (!*name) {
        return error_set(&cli->error, "--name is missing");
    }
    return manifest_is_name(*name) ||
           cli_reject(cli, "--name", "up to 64 letters, digits, '.', '_' and '-'", *name);
}

/* A program that was refused something has taught that much. */
static bool never_started(const Record *record, const Observation *seen)
{
    for (size_t i = 0; i < seen->attempts.count; i++) {
        if (seen->attempts.items[i].refused) {
            return false;
        }
    }
    return !seen->forked &&
           (record->exit_code == STATUS_NO_PROGRAM || record->exit_code == STATUS_NOT_EXECUTABLE);
}

static int learn(Cli *cli)
{
    Request request = {.subject.command.argv = cli->operands, .watch = true};
    const char *name = NULL;
    if (!read_name(cli, &name) || !request_read_options(cli, &request) ||
        !runner_read_options(cli, &request)) {
        return cli_fail_usage(cli);
    }
    Record record;
    Observation seen = {0};
    runner_observe(cli, &request, &record, &seen);
    if (!seen.places || record.outcome == OUTCOME_INTERRUPTED || never_started(&record, &seen)) {
        error_set(&cli->error, "nothing was learned, since no whole run was watched");
        return cli_fail(cli);
    }
    const WatchedCommand watched = {name, cli->operands, request.purpose, request.timeout_ms,
                                    request.memory_mb};
    const char *manifest = learn_manifest(cli->arena, &watched, &record, &seen, &cli->error);
    if (!manifest) {
        return cli_fail(cli);
    }
    (void)fputs(manifest, stdout); /* main() checks stdout at the end */
    return STATUS_OK;
}

static const Option OPTIONS[] = {
    {"--name", "NAME", "the tool's name", false},
    ACCESS_OPTIONS,
    ASKING_OPTIONS,
    {0},
};

const Command TOOL_LEARN_COMMAND = {
    .name = "tool learn",
    .operands = "-- PROGRAM ARG...",
    .summary = "Watch a program in the sandbox, and print the smallest manifest for it",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes_argv = true,
    .examples = "bailiff tool learn --name word-count -- wc -w README.md > word-count.yaml",
    .run = learn,
};
