#include "engine/base/quantity.h"
#include "engine/base/utf8.h"
#include "engine/pipeline/pipeline.h"
#include "tui/agent/rules/agent_rules.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"
#include "tui/cli/run/line_reader.h"
#include "tui/cli/run/request_options.h"
#include "tui/format.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A command of the largest size, with every byte escaped, and room for other fields. */
enum { LONGEST_BATCH_LINE = 8 * BYTES_PER_MB };

/* `before` is the punctuation and the key. */
static void write_string(Text *line, const char *before, const char *string_or_null)
{
    text_add(line, before);
    json_write_string(line, string_or_null);
}

static void write_strings(Text *line, const char *before, const Strings *list)
{
    text_add(line, before);
    json_write_strings(line, list);
}

/* In the form of capset_to_json(). */
static void write_needs(Text *line, const CapSet *needs)
{
    for (CapKind kind = CAP_READ; CAP_KIND_NAMES[kind]; kind++) {
        const Strings values = capset_values(line->arena, needs, kind);
        if (values.count || kind <= CAP_NET) {
            write_string(line, kind == CAP_READ ? ",\"needs\":{" : ",", CAP_KIND_NAMES[kind]);
            write_strings(line, ":", &values);
        }
    }
    text_add(line, "}");
}

static void write_parts(Text *line, const Analysis *analysis)
{
    text_add(line, ",\"parts\":[");
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        text_add(line, i ? "," : "");
        write_string(line, "{\"program\":", part->program);
        write_string(line, ",\"risk\":", RISK_NAMES[part->level]);
        write_string(line, ",\"reason\":", part->reason);
        text_add(line, "}");
    }
    text_add(line, "]");
}

/* Written directly, because a tree of values would cost a batch a fifth of its speed. */
static void print_as_json(Arena *arena, const CommandText *command, const Plan *plan)
{
    const Verdict *verdict = &plan->verdict;
    const CapSet needs = plan_needs(arena, plan);
    Text line = text_new(arena);
    write_string(&line, "{\"command\":", command_text(arena, command));
    text_add(&line, plan->analysis.parsed ? ",\"parsed\":true" : ",\"parsed\":false");
    write_string(&line, ",\"risk\":", RISK_NAMES[plan->analysis.level]);
    write_string(&line, ",\"decision\":", DECISION_NAMES[verdict->decision]);
    write_strings(&line, ",\"reasons\":", &verdict->reasons);
    write_string(&line, ",\"explanation\":", verdict->explanation);
    write_strings(&line, ",\"decided_by\":", &verdict->decided_by);
    write_needs(&line, &needs);
    write_parts(&line, &plan->analysis);
    text_add(&line, "}");
    (void)puts(text_string(&line)); /* main() checks stdout at the end */
}

static void print_for_people(Arena *arena, const Plan *plan)
{
    const Verdict *verdict = &plan->verdict;
    print_line(arena, "%s, %s%s%s", RISK_NAMES[plan->analysis.level],
               DECISION_NAMES[verdict->decision], verdict->explanation ? ": " : "",
               verdict->explanation ? verdict->explanation : "");
    for (size_t i = 0; i < plan->analysis.parts.count; i++) {
        const Part *part = &plan->analysis.parts.items[i];
        const bool named = part->program && *part->program;
        print_line(arena, "  %-10s %s%s%s", RISK_NAMES[part->level], named ? part->program : "",
                   named ? " " : "", part->reason);
    }
    for (size_t i = 0; i < verdict->diff.count; i++) {
        const Capability *added = &verdict->diff.items[i];
        print_line(arena, "  + %-8s %s", CAP_KIND_NAMES[added->kind],
                   format_capability(arena, plan->places->host->home, added));
    }
    for (size_t i = 0; verdict->decision == DECISION_ALLOW && i < verdict->decided_by.count; i++) {
        print_line(arena, "  %-10s %s", "by", verdict->decided_by.items[i]);
    }
}

static bool check_one(const Checker *checker, Arena *arena, const CommandText *command, bool json,
                      Error *error)
{
    const Plan *plan = pipeline_check(checker, arena, command, error);
    if (!plan) {
        return false;
    }
    if (json) {
        print_as_json(arena, command, plan);
    } else {
        print_for_people(arena, plan);
    }
    return true;
}

static const char *read_row(Arena *arena, const InputLine *line, Error *error)
{
    if (line->too_long) {
        error_set(error, "it is longer than the limit of 1 MiB for a command");
        return NULL;
    }
    json_error_t problem;
    json_auto_t *row =
        json_loadb(line->bytes, line->length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &problem);
    const json_t *field = json_object_get(row, "command");
    const char *command = json_as_string(arena, field);
    if (!row) {
        const char *fault = utf8_find_fault(line->bytes, line->length, &(size_t){0});
        error_set(error, "not JSON: %s", fault ? fault : problem.text);
    } else if (!command) {
        error_set(error, "expected an object with a \"command\" string");
    } else if (strlen(json_string_value(field)) != json_string_length(field)) {
        error_set(error, "a command cannot hold a NUL character");
        command = NULL;
    }
    return command;
}

/* A bad row is answered too, and denied, so that the answers stay in step with the rows. */
static void reject_row(Arena *arena, const Error *error)
{
    const Strings reasons = STRINGS(arena, "blocked");
    json_t *object = json_new_object(arena);
    json_put_string(arena, object, "command", NULL);
    json_put_bool(arena, object, "parsed", false);
    json_put_string(arena, object, "risk", RISK_NAMES[RISK_UNKNOWN]);
    json_put_string(arena, object, "decision", DECISION_NAMES[DECISION_DENY]);
    json_put_strings(arena, object, "reasons", &reasons);
    json_put(arena, object, "needs", capset_to_json(arena, &(CapSet){0}));
    json_put_string(arena, object, "error", error->message);
    print_json(arena, object);
    print_notice(arena, "%s", error->message);
}

static int check_batch(Cli *cli, const Checker *checker)
{
    LineReader reader = line_reader_new(cli->arena, STDIN_FILENO, LONGEST_BATCH_LINE, stdout);
    int status = STATUS_OK;
    InputLine line;
    while (line_reader_next(&reader, &line) && !ferror(stdout)) {
        AUTO_ARENA Arena *scratch = arena_child(cli->arena);
        const CommandText command = {.line = read_row(scratch, &line, &cli->error)};
        if (!command.line) {
            error_prefix(&cli->error, "line %zu", line.number);
            reject_row(scratch, &cli->error);
            status = STATUS_FAILED;
        } else if (!check_one(checker, scratch, &command, true, &cli->error)) {
            return cli_fail(cli);
        }
    }
    if (reader.failed) {
        error_errno(&cli->error, "cannot read the input");
        return cli_fail(cli);
    }
    return status;
}

static bool read_agent_rules(Cli *cli, Request *request)
{
    const char *name = cli_value(cli, "--agent");
    const Agent *agent = agent_find(name);
    return agent ? agent_rules_read(cli->engine, agent, NULL, request, &cli->error)
                 : cli_reject(cli, "--agent", "claude, codex, gemini or cursor", name);
}

static int check(Cli *cli)
{
    Request request = {.origin = cli_has(cli, "--as-agent") ? ORIGIN_AGENT : ORIGIN_OWNER};
    const bool batch = cli_has(cli, "--batch");
    if (batch && (cli_has(cli, "-c") || cli->operands.count)) {
        error_set(&cli->error, "--batch reads its commands from stdin, and takes no other");
        return cli_fail_usage(cli);
    }
    if ((!batch && !request_read_command(cli, &request.subject.command)) ||
        !request_read_options(cli, &request)) {
        return cli_fail_usage(cli);
    }
    if (cli_has(cli, "--agent") && !read_agent_rules(cli, &request)) {
        return cli_fail_usage(cli);
    }
    const Checker *checker = pipeline_checker(cli->engine, cli->arena, &request, &cli->error);
    if (!checker) {
        return cli_fail_usage(cli);
    }
    if (batch) {
        return check_batch(cli, checker);
    }
    const bool json = cli_has(cli, "--json");
    return check_one(checker, cli->arena, &request.subject.command, json, &cli->error)
               ? STATUS_OK
               : cli_fail(cli);
}

static const Option OPTIONS[] = {
    REQUEST_OPTIONS,
    {"--json", NULL, "print JSON", false},
    {"--batch", NULL, "answer each {\"command\": ...} line of stdin, in JSON", false},
    {"--agent", "AGENT", "also apply the rules in that agent's own settings", false},
    {"--as-agent", NULL, "judge as for the session's agent; the hook writes this", false},
    {0},
};

const Command CHECK_COMMAND = {
    .name = "check",
    .operands = "-c 'LINE' | -- PROGRAM ARG... | --batch",
    .summary = "Analyse a command and decide; run nothing and record nothing",
    .options = OPTIONS,
    .most_operands = SIZE_MAX,
    .takes_argv = true,
    .examples = "bailiff check -c 'sed -i s/a/b/ notes.txt'\n"
                "echo '{\"command\": \"git log | head\"}' | bailiff check --batch",
    .run = check,
};
