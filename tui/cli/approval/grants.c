#include "engine/approval/grants.h"
#include "engine/base/path.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/format.h"

#include <inttypes.h>

static json_t *grant_to_json(Arena *arena, const Grant *grant)
{
    json_t *object = json_new_object(arena);
    json_put_number(arena, object, "id", grant->id);
    json_put_string(arena, object, "scope", SCOPE_NAMES[grant->scope]);
    json_put_string(arena, object, "pattern", grant->terms.pattern);
    json_put_string(arena, object, "workspace", grant->workspace);
    json_put_string(arena, object, "session", grant->session);
    json_put_string(arena, object, "risk", RISK_NAMES[grant->terms.level]);
    json_put(arena, object, "capabilities", capset_to_json(arena, &grant->terms.capabilities));
    json_put_number(arena, object, "uses", grant->uses);
    return object;
}

static void print_grant(Arena *arena, const char *home, const Grant *grant)
{
    print_line(arena, "#%-4" PRId64 " %-9s  %s", grant->id, SCOPE_NAMES[grant->scope],
               format_terms(arena, home, &grant->terms));
    print_line(arena, "      in %s%s%s; used %" PRId64 " time%s",
               path_abbreviate_home(arena, home, grant->workspace),
               grant->session ? ", session " : "", grant->session ? grant->session : "",
               grant->uses, grant->uses == 1 ? "" : "s");
}

static int list_grants(Cli *cli)
{
    Grants grants = {0};
    Store *store = NULL;
    if (!engine_store_if_made(cli->engine, cli->arena, &store, &cli->error) ||
        (store && !grants_list(store, cli->arena, &grants, &cli->error))) {
        return cli_fail(cli);
    }
    const bool json = cli_has(cli, "--json");
    for (size_t i = 0; i < grants.count; i++) {
        if (json) {
            print_json(cli->arena, grant_to_json(cli->arena, &grants.items[i]));
        } else {
            print_grant(cli->arena, cli->engine->host.home, &grants.items[i]);
        }
    }
    if (!json && grants.count == 0) {
        print_line(cli->arena, "No grants. A session or permanent answer makes one.");
    }
    return STATUS_OK;
}

static int revoke_grant(Cli *cli)
{
    int64_t id = 0;
    if (!cli_id(cli, &id)) {
        return cli_fail_usage(cli);
    }
    Store *store = engine_store(cli->engine, &cli->error);
    if (!store || !grants_revoke(store, id, ANSWERED_BY_CLI, &cli->error)) {
        return cli_fail(cli);
    }
    print_line(cli->arena, "Revoked grant #%" PRId64 ".", id);
    return STATUS_OK;
}

const Command GRANTS_COMMAND = {
    .name = "grants",
    .summary = "List what session and permanent answers remember",
    .options = JSON_ONLY_OPTIONS,
    .examples = "bailiff grants",
    .run = list_grants,
};

const Command GRANTS_REVOKE_COMMAND = {
    .name = "grants revoke",
    .operands = "ID",
    .summary = "Take a grant back",
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff grants revoke 3",
    .run = revoke_grant,
};
