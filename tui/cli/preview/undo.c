#include "engine/preview/apply_undo.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"

#include <inttypes.h>

static int undo(Cli *cli)
{
    int64_t id = 0;
    ApplyResult applied;
    if (!cli_id(cli, &id)) {
        return cli_fail_usage(cli);
    }
    Store *store = engine_store(cli->engine, &cli->error);
    if (!store || !changes_undo(store, cli->arena, id, &applied, &cli->error)) {
        return cli_fail(cli);
    }
    print_line(cli->arena, "Undid #%" PRId64 ": %zu change%s.", id, applied.changed,
               applied.changed == 1 ? "" : "s");
    return STATUS_OK;
}

const Command UNDO_COMMAND = {
    .name = "undo",
    .operands = "ID",
    .summary = "Restore what an apply replaced, or what a command removed",
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff undo 41",
    .run = undo,
};
