#include "tui/cli/commands.h"

static int run(Cli *cli)
{
    error_set(&cli->error, "not built yet");
    return cli_fail(cli);
}

const Command SETUP_COMMAND = {.name = "setup", .summary = "", .examples = "bailiff setup", .run = run};
