#include "tui/cli/agents/setup_trust.h"

#include "engine/approval/grants.h"
#include "engine/base/path.h"
#include "engine/policy/policy.h"
#include "tui/cli/confirm.h"
#include "tui/cli/output.h"

#include <inttypes.h>
#include <unistd.h>

bool setup_check_trustable(Cli *cli, const Workspace *workspace)
{
    return (!workspace->holds_home && !path_within(workspace->owner, cli->engine->host.home)) ||
           error_set(&cli->error,
                     "%s holds your whole home directory, and cannot be trusted; run this in a "
                     "project",
                     workspace->owner);
}

static bool find_trust(Cli *cli, const Workspace *workspace, bool *trusted)
{
    if (!store_exists(cli->arena, &cli->engine->host)) {
        return true;
    }
    Store *store = engine_store(cli->engine, &cli->error);
    if (!store) {
        return false;
    }
    const Strings keys = STRINGS(cli->arena, policy_trust_terms(cli->arena, store_salt(store)).key);
    Grants found = {0};
    if (!grants_find(store, cli->arena, workspace->owner, "", &keys, &found, &cli->error)) {
        return false;
    }
    *trusted = found.count > 0;
    return true;
}

static bool add_trust(Cli *cli, const Workspace *workspace, const char *shown)
{
    Store *store = engine_store(cli->engine, &cli->error);
    if (!store) {
        return false;
    }
    Grant grant = {.scope = SCOPE_PERMANENT,
                   .workspace = workspace->owner,
                   .terms = policy_trust_terms(cli->arena, store_salt(store))};
    if (!grants_add(store, &grant, ANSWERED_BY_CLI, &cli->error)) {
        return false;
    }
    print_line(cli->arena, "Trusted %s. `bailiff grants revoke %" PRId64 "` takes that back.",
               shown, grant.id);
    return true;
}

static bool owner_agrees(Arena *arena, const char *shown)
{
    print_line(arena, "In a trusted workspace, any command that stays inside it runs unasked, in");
    print_line(arena, "the sandbox, and can change or delete its files. The network, other paths,");
    print_line(arena, "secrets and dangerous commands still ask.");
    print_line(arena, "  Workspace: %s", shown);
    return confirm_on_terminal(arena, "Trust this workspace?");
}

bool setup_offer_trust(Cli *cli, const Workspace *workspace)
{
    if (cli_has(cli, "--no-trust") || !setup_check_trustable(cli, workspace)) {
        return true;
    }
    bool trusted = false;
    if (!find_trust(cli, workspace, &trusted)) {
        return false;
    }
    const char *shown = path_abbreviate_home(cli->arena, cli->engine->host.home, workspace->owner);
    print_line(cli->arena, "%s", "");
    if (trusted) {
        print_line(cli->arena, "%s is already trusted.", shown);
        return true;
    }
    const bool can_ask = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    if (cli_has(cli, "--trust") || (can_ask && owner_agrees(cli->arena, shown))) {
        return add_trust(cli, workspace, shown);
    }
    print_line(cli->arena, "%s is not trusted. With --trust, what stays inside it runs unasked.",
               shown);
    return true;
}
