#include "tui/cli/commands.h"

static int run(Cli *cli)
{
    error_set(&cli->error, "not built yet");
    return cli_fail(cli);
}

const Command HOOK_COMMAND = {.name = "hook", .summary = "", .examples = "bailiff hook", .run = run};
