#include "engine/base/path.h"
#include "tui/cli/audit/audit.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/format.h"

#include <inttypes.h>

/* An absent or empty value prints nothing. */
static void print_field(Arena *arena, const char *label, const char *value)
{
    if (value && *value) {
        print_line(arena, "%-12s %s", label, value);
    }
}

static void print_fields(Arena *arena, const char *label, const Strings *values)
{
    for (size_t i = 0; i < values->count; i++) {
        print_field(arena, i ? "" : label, values->items[i]);
    }
}

static void print_request(Arena *arena, const char *home, const Record *record)
{
    print_field(arena, "Request", str_format(arena, "#%" PRId64, record->id));
    print_field(arena, "During",
                record->during ? str_format(arena, "run #%" PRId64, record->during) : NULL);
    print_field(arena, "Warning",
                record->altered ? "this record was altered; run `bailiff audit verify`" : NULL);
    print_field(arena, "Time", format_time(arena, record->time_ms));
    print_field(arena, "Command", record->command);
    print_field(arena, "Tool", record->tool);
    print_field(arena, "Purpose", record->purpose);
    print_field(arena, "Requester", record->requester);
    print_field(arena, "Session", record->session);
    print_field(arena, "Directory", path_abbreviate_home(arena, home, record->cwd));
    print_field(arena, "Workspace", path_abbreviate_home(arena, home, record->workspace));
}

static void print_decision(Arena *arena, const char *home, const Record *record)
{
    print_field(arena, "Risk", RISK_NAMES[record->risk]);
    for (size_t i = 0; i < record->parts.count; i++) {
        const RecordPart *part = &record->parts.items[i];
        print_field(arena, i ? "" : "Parts",
                    str_format(arena, "%-9s  %s: %s", RISK_NAMES[part->level], part->program,
                               part->reason));
    }
    print_field(arena, "Decision", DECISION_NAMES[record->decision]);
    print_field(arena, "Reasons", strings_join(arena, &record->reasons, ", "));
    print_field(arena, "Because", record->explanation);
    for (size_t i = 0; i < record->diff.count; i++) {
        const CapSet one = {.items = &record->diff.items[i], .count = 1};
        print_field(arena, i ? "" : "Adds",
                    str_format(arena, "+ %s", format_capset(arena, home, &one)));
    }
    print_field(arena, "Answered by", audit_answer(arena, record));
    const bool lasted = record->scope == SCOPE_SESSION || record->scope == SCOPE_PERMANENT;
    const char *label = lasted ? "Remembered" : "Offered";
    for (size_t i = 0; i < record->offers.count; i++) {
        print_field(arena, i ? "" : label, format_terms(arena, home, &record->offers.items[i]));
    }
}

static void print_run(Arena *arena, const char *home, const Record *record)
{
    const Capabilities *capabilities = &record->capabilities;
    print_field(arena, "Mode", capabilities->preset);
    print_field(arena, "Access",
                capabilities->full_access ? "everything"
                                          : format_capset(arena, home, &capabilities->access));
    print_field(arena, "Limits", format_limits(arena, capabilities));
    print_field(arena, "Backend", record->backend);
    print_fields(arena, "Gaps", &record->gaps);
    print_field(arena, "Outcome", OUTCOME_NAMES[record->outcome]);
    if (record->deadline_ms) {
        print_field(arena, "Expires", format_time(arena, record->deadline_ms));
    }
    if (record->exit_code != NO_EXIT_CODE) {
        print_field(arena, "Exit status", str_format(arena, "%d", record->exit_code));
    }
    if (record->duration_ms != NO_DURATION) {
        print_field(arena, "Took", format_duration(arena, record->duration_ms));
    }
    for (size_t i = 0; i < record->connections.count; i++) {
        print_field(arena, i ? "" : "Connections",
                    format_connection(arena, &record->connections.items[i]));
    }
    if (record->landing != LANDING_NONE) {
        print_field(arena, "Changes", LANDING_NAMES[record->landing]);
    }
    print_field(arena, "Message", record->message);
    print_fields(arena, "Notes", &record->notes);
}

static int run_show(Cli *cli)
{
    int64_t id = 0;
    if (!cli_id(cli, &id)) {
        return cli_fail_usage(cli);
    }
    Arena *arena = cli->arena;
    Store *store = NULL;
    Record record;
    Text output = text_new(arena);
    if (!audit_open(cli, &store)) {
        return cli_fail(cli);
    }
    if (!store) {
        error_set(&cli->error, "there is no request #%" PRId64, id);
        return cli_fail(cli);
    }
    if (!history_get(store, arena, id, &record, &cli->error) ||
        !history_output(store, id, &output, &cli->error)) {
        return cli_fail(cli);
    }
    if (cli_has(cli, "--json")) {
        json_t *object = record_to_json(arena, &record);
        json_put(arena, object, "output",
                 json_new_bytes(arena, text_string(&output), output.length));
        print_json(arena, object);
        return STATUS_OK;
    }
    const char *home = cli->engine->host.home;
    print_request(arena, home, &record);
    print_decision(arena, home, &record);
    print_run(arena, home, &record);
    print_command_output(arena, &output);
    return STATUS_OK;
}

static const Option OPTIONS[] = {
    {"--json", NULL, "print JSON, with the stored output", false},
    {0},
};

const Command AUDIT_SHOW_COMMAND = {
    .name = "audit show",
    .operands = "ID",
    .summary = "Show one request in full, with the end of its output",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff audit show 41",
    .run = run_show,
};
