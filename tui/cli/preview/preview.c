#include "tui/change_text.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/cli/preview/preview_request.h"
#include "tui/cli/run/request_options.h"
#include "tui/cli/run/runner.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static bool wants_colour(const Host *host)
{
    const char *refused = environment_get(&host->environment, "NO_COLOR");
    return isatty(STDOUT_FILENO) && (!refused || !*refused) &&
           !str_equal(environment_get(&host->environment, "TERM"), "dumb");
}

/* The lines are escaped already. A failed write is caught when main() flushes. */
static void print_lines(const ShownLines *lines, bool coloured)
{
    static const char *const STYLES[] = {
        [SHOWN_HEADING] = "1",    [SHOWN_HUNK] = "36",     [SHOWN_ADDED] = "32",
        [SHOWN_REMOVED] = "31",   [SHOWN_MODIFIED] = "33", [SHOWN_REMARK] = "2",
        [SHOWN_WARNING] = "1;33",
    };
    for (size_t i = 0; i < lines->count; i++) {
        const ShownLine *line = &lines->items[i];
        if (coloured && STYLES[line->kind]) {
            (void)printf("\033[%sm%s\033[0m\n", STYLES[line->kind], line->text);
        } else {
            (void)puts(line->text);
        }
    }
}

static void print_text(const Cli *cli, const StoredPreview *preview)
{
    const bool coloured = wants_colour(&cli->engine->host);
    const Changes *changes = &preview->set.changes;
    ShownLines lines = {0};
    change_text_output(cli->arena, preview, SIZE_MAX, &lines);
    change_text_summary(cli->arena, preview, &lines);
    print_lines(&lines, coloured);
    for (size_t i = 0; i < changes->count; i++) {
        AUTO_ARENA Arena *scratch = arena_child(cli->arena);
        ShownLines diff = {0};
        change_text_diff(scratch, &preview->set, &changes->items[i], &diff);
        print_lines(&diff, coloured);
    }
    if (changes->count && fflush(stdout) == 0) {
        print_notice(cli->arena, "nothing has changed yet; 'bailiff apply %" PRId64 "' lands this",
                     preview->id);
    }
}

static json_t *change_to_json(Arena *arena, const Change *change)
{
    const Node *node = change->kind == CHANGE_DELETED ? &change->before : &change->after;
    json_t *object = json_new_object(arena);
    json_put_string(arena, object, "path", change->path);
    json_put_string(arena, object, "change", change_kind_name(change->kind));
    json_put_string(arena, object, "type", node_type_name(node->type));
    json_put_number(arena, object, "lines_added", change->lines_added);
    json_put_number(arena, object, "lines_removed", change->lines_removed);
    json_put_bool(arena, object, "binary", change->content == CONTENT_BINARY);
    json_put_bool(arena, object, "protected", change->is_protected);
    return object;
}

static void print_result(Arena *arena, const Record *record, const StoredPreview *preview)
{
    json_t *result = json_new_object(arena);
    json_put_number(arena, result, "id", record->id);
    json_put_string(arena, result, "outcome", OUTCOME_NAMES[record->outcome]);
    json_put(arena, result, "exit_code",
             record->exit_code == NO_EXIT_CODE ? json_null() : json_integer(record->exit_code));
    json_t *changes = json_new_array(arena);
    json_put(arena, result, "changes", changes);
    for (size_t i = 0; i < preview->set.changes.count; i++) {
        json_push(arena, changes, change_to_json(arena, &preview->set.changes.items[i]));
    }
    json_put(arena, result, "stdout",
             json_new_bytes(arena, text_string(&preview->out), preview->out.length));
    json_put(arena, result, "stderr",
             json_new_bytes(arena, text_string(&preview->err), preview->err.length));
    json_put_bool(arena, result, "truncated", preview->output_cut);
    json_put_bool(arena, result, "timed_out", preview->timed_out);
    json_put_strings(arena, result, "notes", &record->notes);
    json_put_string(arena, result, "message",
                    record->decision == DECISION_DENY ? record->explanation : record->message);
    print_json(arena, result);
}

static int report(Cli *cli, const Record *record, const StoredPreview *preview)
{
    if (record->outcome == OUTCOME_DENIED) {
        print_notice(cli->arena, "request %" PRId64 " denied, and not previewed: %s", record->id,
                     record->explanation);
        return STATUS_REFUSED;
    }
    if (!preview->id) {
        return cli_fail(cli);
    }
    if (!cli_has(cli, "--json")) {
        print_text(cli, preview);
    }
    return STATUS_OK;
}

static void note_ctrl_c(void *context, CtrlC how)
{
    *(CtrlC *)context = how;
}

static int run_for_request(Cli *cli)
{
    int64_t id = 0;
    if (!cli_number(cli, "--request", &id)) {
        return cli_fail_usage(cli);
    }
    for (const Option *option = cli->command->options; option->name; option++) {
        const bool fits = str_equal(option->name, "--request") || str_equal(option->name, "--json");
        if (cli->operands.count || (!fits && cli_has(cli, option->name))) {
            error_set(&cli->error, "--request takes no command, and no option but --json");
            return cli_fail_usage(cli);
        }
    }
    Record record;
    StoredPreview preview;
    if (!preview_request(cli->engine, cli->arena, id, &record, &preview, &cli->error)) {
        return cli_fail(cli);
    }
    if (cli_has(cli, "--json")) {
        print_result(cli->arena, &record, &preview);
    }
    return report(cli, &record, &preview);
}

static int run(Cli *cli)
{
    if (cli_has(cli, "--request")) {
        return run_for_request(cli);
    }
    Request request = {.purpose = cli_value(cli, "--reason")};
    if (!request_read_command(cli, &request.subject.command) ||
        !request_read_options(cli, &request)) {
        return cli_fail_usage(cli);
    }
    CtrlC ctrl_c = CTRL_C_NONE;
    const Frontend frontend = {.context = &ctrl_c,
                               .input = STDIN_FILENO,
                               .output = -1,
                               .errors = -1,
                               .on_ctrl_c = note_ctrl_c};
    Record record;
    StoredPreview preview;
    const bool ran = pipeline_preview(cli->engine, cli->arena, &request, &frontend, &record,
                                      &preview, &cli->error);
    if (record.id && cli_has(cli, "--json")) {
        print_result(cli->arena, &record, &preview);
    }
    const int status = ran ? report(cli, &record, &preview) : cli_fail(cli);
    runner_pass_on_ctrl_c(ctrl_c);
    return status;
}

static const Option OPTIONS[] = {
    REQUEST_OPTIONS,
    {"--reason", "TEXT", "record what it is for", false},
    {"--request", "ID", "preview a request that waits, in place of a command", false},
    {"--json", NULL, "print the result, the output and the changes as JSON", false},
    {0},
};

const Command PREVIEW_COMMAND = {
    .name = "preview",
    .operands = "-c 'LINE' | -- PROGRAM ARG...",
    .summary = "Run a command on a copy of the workspace, and show what it would change",
    .options = OPTIONS,
    .most_operands = SIZE_MAX,
    .takes_argv = true,
    .examples = "bailiff preview -- python3 fix.py\n"
                "bailiff preview --json -c 'sed -i s/old/new/ src/*.c'",
    .run = run,
};
