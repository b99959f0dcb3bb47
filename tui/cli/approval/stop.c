#include "engine/admin/running.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/cli/run/request_options.h"

#include <inttypes.h>

static int stop(Cli *cli)
{
    int64_t id = 0;
    const char *session = NULL;
    if (!cli_id(cli, &id) || !request_read_reach(cli, &session)) {
        return cli_fail_usage(cli);
    }
    if (!running_stop(cli->engine, cli->arena, session, id, &cli->error)) {
        return cli_fail(cli);
    }
    print_line(cli->arena, "Stopped #%" PRId64 ".", id);
    return STATUS_OK;
}

static const Option OPTIONS[] = {
    REACH_OPTIONS,
    {0},
};

const Command STOP_COMMAND = {
    .name = "stop",
    .operands = "ID",
    .summary = "End a running command and all that it started",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff stop 41",
    .run = stop,
};
