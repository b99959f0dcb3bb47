#include "backends/registry.h"
#include "engine/approval/live/background.h"
#include "engine/workspace/workspace.h"
#include "tui/agent/mcp/server.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/cli/run/request_options.h"

#include <sodium.h>
#include <unistd.h>

static const char *named_session(const Cli *cli, const Host *host)
{
    const char *chosen = cli_value(cli, "--session");
    const char *named = chosen ? chosen : environment_get(&host->environment, "BAILIFF_SESSION");
    return named && *named ? named : NULL;
}

/* Not the terminal's: two agents started from one terminal share no grants and no /tmp. */
static const char *choose_session(Arena *arena, const char *named)
{
    return named ? named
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
    settings->session = choose_session(cli->arena, named_session(cli, &settings->host));
    if (chosen.workspace) {
        settings->host.cwd = workspace.root;
    }
    return true;
}

/* No client can come back to a session that this server made up. */
static void stop_orphans(Cli *cli, const McpSettings *settings)
{
    if (named_session(cli, &settings->host) || !store_exists(cli->arena, &settings->host)) {
        return;
    }
    Error error;
    Store *store = store_open(cli->arena, &settings->host, &error);
    if (!store || !background_stop_all(store, cli->arena, settings->session, &error)) {
        print_notice(cli->arena, "background runs may be left: %s", error.message);
    }
    store_close(store);
}

static int serve(Cli *cli)
{
    McpSettings settings = {.registry = &BUILT_IN_BACKENDS, .wait_ms = DEFAULT_WAIT_MS};
    if (!read_settings(cli, &settings)) {
        return cli_fail_usage(cli);
    }
    const bool served = mcp_serve(cli->arena, &settings, &cli->error);
    stop_orphans(cli, &settings);
    return served ? STATUS_OK : cli_fail(cli);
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
