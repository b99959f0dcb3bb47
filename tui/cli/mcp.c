#include "backends/registry.h"
#include "engine/caps/workspace.h"
#include "tui/agent/mcp_server.h"
#include "tui/cli/commands.h"
#include "tui/cli/request_options.h"

#include <sodium.h>
#include <unistd.h>

/* Not the terminal's: two agents started from one terminal share no grants and no /tmp. */
static const char *choose_session(Arena *arena, const Host *host, const char *chosen)
{
    const char *named = chosen ? chosen : environment_get(&host->environment, "BAILIFF_SESSION");
    return named && *named
               ? named
               : str_format(arena, "mcp-%08x%08x", randombytes_random(), randombytes_random());
}

/* Needs no config, so that a broken one is reported by each call and can be repaired meanwhile. */
static bool read_settings(Cli *cli, McpSettings *settings)
{
    const Strings environment = strings_from_array(cli->arena, (const char *const *)environ);
    Request chosen = {0};
    Workspace workspace;
    if (!request_read_options(cli, &chosen) ||
        !cli_duration_ms(cli, "--wait", &settings->wait_ms) ||
        !host_describe(cli->arena, &environment, NULL, &settings->host, &cli->error) ||
        !workspace_find(cli->arena, &settings->host, chosen.workspace, &workspace, &cli->error)) {
        return false;
    }
    settings->wait_given = cli_has(cli, "--wait");
    settings->workspace = workspace.root;
    settings->session = choose_session(cli->arena, &settings->host, chosen.session);
    if (chosen.workspace) {
        settings->host.cwd = workspace.root;
    }
    return true;
}

static int serve(Cli *cli)
{
    McpSettings settings = {.registry = &BUILT_IN_BACKENDS, .wait_ms = DEFAULT_WAIT_MS};
    if (!read_settings(cli, &settings)) {
        return cli_fail_usage(cli);
    }
    return mcp_serve(cli->arena, &settings, &cli->error) ? STATUS_OK : cli_fail(cli);
}

static const Option OPTIONS[] = {
    {"--workspace", "DIR", "the project; by default the nearest directory with .git", false},
    {"--session", "ID", "by default BAILIFF_SESSION, else a new one", false},
    {"--wait", "SECONDS", "how long a call waits for the owner (120; 0 never waits)", false},
    {0},
};

const Command MCP_COMMAND = {
    .name = "mcp",
    .summary = "Serve commands, code, files and approved tools over MCP, on stdio",
    .options = OPTIONS,
    .tolerates_bad_config = true,
    .examples = "bailiff mcp\n"
                "bailiff mcp --workspace ~/src/shop --wait 50",
    .run = serve,
};
