/* approve and deny */
#include "engine/approval/queue.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"

#include <inttypes.h>

static int send_answer(Cli *cli, const Answer *answer)
{
    int64_t id = 0;
    if (!cli_id(cli, &id)) {
        return cli_fail_usage(cli);
    }
    Store *store = engine_store(cli->engine, &cli->error);
    if (!store || !queue_answer(store, id, answer, &cli->error)) {
        return cli_fail(cli);
    }
    if (answer->approved) {
        print_line(cli->arena, "Approved #%" PRId64 " (%s).", id, SCOPE_NAMES[answer->scope]);
    } else {
        print_line(cli->arena, "Denied #%" PRId64 ".", id);
    }
    return STATUS_OK;
}

static int approve(Cli *cli)
{
    int scope = SCOPE_ONCE;
    if (!cli_choice(cli, "--scope", SCOPE_NAMES, &scope)) {
        return cli_fail_usage(cli);
    }
    return send_answer(cli, &(Answer){.approved = true,
                                      .scope = (Scope)scope,
                                      .confirmed = cli_has(cli, "--confirm"),
                                      .by = ANSWERED_BY_CLI});
}

static int deny(Cli *cli)
{
    return send_answer(cli,
                       &(Answer){.by = ANSWERED_BY_CLI, .message = cli_value(cli, "--message")});
}

static const Option APPROVE_OPTIONS[] = {
    {"--scope", "SCOPE", "once (the default), session or permanent", false},
    {"--confirm", NULL, "confirm an escalation", false},
    {0},
};

const Command APPROVE_COMMAND = {
    .name = "approve",
    .operands = "ID",
    .summary = "Let a waiting request run",
    .options = APPROVE_OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff approve 41\nbailiff approve 42 --scope session",
    .run = approve,
};

static const Option DENY_OPTIONS[] = {
    {"--message", "TEXT", "tell the requester why", false},
    {0},
};

const Command DENY_COMMAND = {
    .name = "deny",
    .operands = "ID",
    .summary = "Refuse a waiting request",
    .options = DENY_OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff deny 41 --message 'Keep that file'",
    .run = deny,
};
