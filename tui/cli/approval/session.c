#include "engine/approval/sessions.h"
#include "engine/session/requester.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"

static int end_session(Cli *cli)
{
    const char *named = cli->operands.count ? cli->operands.items[0] : NULL;
    const char *session = requester_session(cli->arena, &cli->engine->host, named);
    size_t revoked = 0;
    Store *store = engine_store(cli->engine, &cli->error);
    if (!store || !session_end(store, session, ANSWERED_BY_CLI, &revoked, &cli->error)) {
        return cli_fail(cli);
    }
    print_line(cli->arena, "Ended session %s, and revoked %zu grant%s.", session, revoked,
               revoked == 1 ? "" : "s");
    Strings lines = {0};
    const bool released =
        engine_release_session(cli->engine, cli->arena, session, &lines, &cli->error);
    for (size_t i = 0; i < lines.count; i++) {
        print_line(cli->arena, "%s", lines.items[i]);
    }
    return released ? STATUS_OK : cli_fail(cli);
}

const Command SESSION_END_COMMAND = {
    .name = "session end",
    .operands = "[ID]",
    .summary = "End a session: revoke its grants, stop its servers, remove its /tmp",
    .most_operands = 1,
    .examples = "bailiff session end",
    .run = end_session,
};
