#include "engine/preview/apply_undo.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"

#include <inttypes.h>

static int apply(Cli *cli)
{
    ApplyOptions options = {.confirmed = cli_has(cli, "--confirm"), .answered_by = ANSWERED_BY_CLI};
    ApplyResult applied = {0};
    if (!cli_id(cli, &options.id)) {
        return cli_fail_usage(cli);
    }
    Store *store = engine_store(cli->engine, &cli->error);
    if (!store || !changes_apply(store, cli->arena, &options, &applied, &cli->error)) {
        if (applied.unconfirmed.count) {
            error_prefix(&cli->error, "nothing is applied without --confirm");
        }
        return cli_fail(cli);
    }
    print_line(cli->arena, "Applied #%" PRId64 ": %zu change%s.", options.id, applied.changed,
               applied.changed == 1 ? "" : "s");
    return STATUS_OK;
}

static const Option OPTIONS[] = {
    {.name = "--confirm", .help = "Also change protected names, such as git's hooks"},
    {0},
};

const Command APPLY_COMMAND = {
    .name = "apply",
    .operands = "ID",
    .summary = "Make the changes that a preview showed, without running it again",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff apply 41",
    .run = apply,
};
