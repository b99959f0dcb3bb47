#include "engine/pipeline/landing.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"

#include <inttypes.h>

static int apply(Cli *cli)
{
    ApplyOptions landing = {.confirmed = cli_has(cli, "--confirm"), .answered_by = ANSWERED_BY_CLI};
    ApplyResult applied;
    if (!cli_id(cli, &landing.id)) {
        return cli_fail_usage(cli);
    }
    if (!changes_apply(cli->engine, cli->arena, &landing, &applied, &cli->error)) {
        if (applied.unconfirmed.count) {
            error_prefix(&cli->error, "nothing is applied without --confirm");
        }
        return cli_fail(cli);
    }
    print_line(cli->arena, "Applied #%" PRId64 ": %zu change%s.", landing.id, applied.changed,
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
