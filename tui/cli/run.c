#include "tui/cli/commands.h"
#include "tui/cli/request_options.h"
#include "tui/cli/runner.h"

static int run(Cli *cli)
{
    Request request = {0};
    if (!request_read_command(cli, &request.command) || !request_read_options(cli, &request) ||
        !runner_read_options(cli, &request)) {
        return cli_fail_usage(cli);
    }
    return runner_run(cli, &request);
}

static const Option OPTIONS[] = {
    REQUEST_OPTIONS,
    RUNNER_OPTIONS,
    {0},
};

const Command RUN_COMMAND = {
    .name = "run",
    .operands = "-c 'LINE' | -- PROGRAM ARG...",
    .summary = "Decide on a command, ask if need be, run it confined and record it",
    .options = OPTIONS,
    .most_operands = SIZE_MAX,
    .takes_argv = true,
    .runs_child = true,
    .examples = "bailiff run -c 'git status | head'\n"
                "bailiff run --read ~/data --reason 'Check the import' -- python3 check.py",
    .run = run,
};
