#include "engine/base/escape.h"
#include "tui/cli/audit.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"

#include <stdio.h>
#include <string.h>

enum { FORMAT_JSONL, FORMAT_CSV };
static const char *const FORMAT_NAMES[] = {"jsonl", "csv", NULL};

/* Fields of record_to_json(). New ones go at the end. */
static const char *const COLUMNS[] = {"id",      "time",        "command",     "tool",
                                      "cwd",     "session",     "risk",        "decision",
                                      "reasons", "answered_by", "scope",       "capabilities",
                                      "backend", "exit_code",   "duration_ms", "outcome",
                                      "message", "altered",     NULL};

static void add_cell(Text *row, const json_t *value)
{
    Arena *arena = row->arena;
    if (json_is_null(value)) {
        return;
    }
    if (json_is_integer(value) || json_is_boolean(value)) {
        text_add(row, json_line(arena, value));
        return;
    }
    const char *cell = json_is_string(value) ? escape_visible(arena, json_as_string(arena, value))
                                             : json_line(arena, value);
    /* A spreadsheet would run such a cell as a formula. Tabs and returns are escaped already. */
    const char first = cell[strspn(cell, " ")];
    text_add(row, first && strchr("=+-@", first) ? "\"'" : "\"");
    for (; *cell; cell++) {
        if (*cell == '"') {
            text_add_char(row, '"');
        }
        text_add_char(row, *cell);
    }
    text_add_char(row, '"');
}

static bool write_row(const char *row, Error *error)
{
    return printf("%s\r\n", row) >= 0 || error_errno(error, "cannot write the listing");
}

static bool export_csv(Arena *scratch, const Record *record, void *unused, Error *error)
{
    (void)unused;
    json_auto_t *object = record_to_json(scratch, record);
    Text row = text_new(scratch);
    for (size_t i = 0; COLUMNS[i]; i++) {
        text_add(&row, i ? "," : "");
        add_cell(&row, json_object_get(object, COLUMNS[i]));
    }
    return write_row(text_string(&row), error);
}

static bool export_jsonl(Arena *scratch, const Record *record, void *unused, Error *error)
{
    (void)unused;
    print_json(scratch, record_to_json(scratch, record));
    return audit_check_output(error);
}

static int run_export(Cli *cli)
{
    HistoryFilter filter;
    int format = FORMAT_JSONL;
    if (!audit_filter(cli, &filter) || !cli_choice(cli, "--format", FORMAT_NAMES, &format)) {
        return cli_fail_usage(cli);
    }
    const bool csv = format == FORMAT_CSV;
    const Strings header = strings_from_array(cli->arena, COLUMNS);
    Store *store = NULL;
    const bool exported =
        audit_open(cli, &store) &&
        (!csv || write_row(strings_join(cli->arena, &header, ","), &cli->error)) &&
        (!store ||
         history_each(store, &filter, csv ? export_csv : export_jsonl, NULL, &cli->error));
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
