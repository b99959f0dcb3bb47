#include "tui/cli/commands.h"
#include "tui/console/loop.h"

static int run(Cli *cli)
{
    int status = STATUS_OK;
    return console_run(cli->arena, cli->engine, NULL, &status, &cli->error) ? status
                                                                            : cli_fail(cli);
}

const Command CONSOLE_COMMAND = {
    .name = "console",
    .summary = "Watch requests and answer them (the default)",
    .examples = "bailiff console",
    .run = run,
};
