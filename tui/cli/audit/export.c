#include "engine/store/export.h"
#include "tui/cli/audit/audit.h"
#include "tui/cli/commands.h"

#include <stdio.h>

static bool write_row(const char *row, Error *error)
{
    return fputs(row, stdout) >= 0 || error_errno(error, "cannot write the listing");
}

static bool write_record(Arena *scratch, const Record *record, void *format, Error *error)
{
    return write_row(export_row(scratch, *(const ExportFormat *)format, record), error);
}

static int run_export(Cli *cli)
{
    HistoryFilter filter;
    int chosen = EXPORT_JSONL;
    if (!audit_filter(cli, &filter) || !cli_choice(cli, "--format", EXPORT_FORMAT_NAMES, &chosen)) {
        return cli_fail_usage(cli);
    }
    ExportFormat format = (ExportFormat)chosen;
    Store *store = NULL;
    const bool exported =
        audit_open(cli, &store) && write_row(export_header(cli->arena, format), &cli->error) &&
        (!store || history_each(store, &filter, write_record, &format, &cli->error));
    return exported ? STATUS_OK : cli_fail(cli);
}

static const Option OPTIONS[] = {
    {"--format", "FORMAT", "jsonl (the default) or csv", false},
    AUDIT_FILTER_OPTIONS,
    {0},
};

const Command AUDIT_EXPORT_COMMAND = {
    .name = "audit export",
    .summary = "Write the history as JSON lines or CSV",
    .options = OPTIONS,
    .examples = "bailiff audit export --format csv --since 7d > week.csv",
    .run = run_export,
};
