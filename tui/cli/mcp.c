#include "tui/cli/commands.h"

static int run(Cli *cli)
{
    error_set(&cli->error, "not built yet");
    return cli_fail(cli);
}

const Command MCP_COMMAND = {.name = "mcp", .summary = "", .examples = "bailiff mcp", .run = run};
