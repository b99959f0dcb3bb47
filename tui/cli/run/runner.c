#include "tui/cli/run/runner.h"

#include "engine/admin/running.h"
#include "engine/base/file.h"
#include "engine/base/quantity.h"
#include "engine/pipeline/refusal.h"
#include "engine/session/requester.h"
#include "tui/cli/output.h"
#include "tui/cli/run/prompt.h"
#include "tui/detach.h"
#include "tui/format.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum { MOST_CAPTURED_BYTES = 64 * BYTES_PER_MB };

typedef struct {
    Cli *cli;
    const Request *request;
    const char *ticket; /* or NULL */
    Observation *seen;  /* or NULL */
    int directory_fd;   /* or -1 */
    int terminal;       /* for `prompt: tty`, or -1 */
    Text captured[2];   /* by Stream, for --json */
    bool truncated;
    CtrlC ctrl_c;
    Detachment *detachment; /* NULL for a run that stays */
    bool detached;
} Runner;

static void capture(void *context, Stream stream, const char *bytes, size_t length)
{
    Runner *runner = context;
    if (runner->detached) {
        return;
    }
    Text *text = &runner->captured[stream];
    const size_t room = MOST_CAPTURED_BYTES - text->length;
    runner->truncated = runner->truncated || length > room;
    text_add_bytes(text, bytes, length > room ? room : length);
}

static void warn(void *context, const char *warning)
{
    const Runner *runner = context;
    print_notice(runner->cli->arena, "%s", warning);
}

/* While a command runs, the terminal is raw, and a newline alone does not start a line. */
static void return_carriage(void)
{
    struct termios modes;
    if (tcgetattr(STDERR_FILENO, &modes) == 0 && !(modes.c_oflag & OPOST)) {
        (void)fputc('\r', stderr); /* a failure of stderr has nowhere to go */
    }
}

static int announce_wait(void *context, const Record *record)
{
    Runner *runner = context;
    Arena *arena = runner->cli->arena;
    const bool escalated = record->decision == DECISION_ESCALATE;
    if (record->during) {
        print_notice(arena,
                     "the connection to %s waits for the owner, who answers request %" PRId64
                     " in the console ('bailiff') or with 'bailiff approve %" PRId64 "%s'",
                     record->diff.items[0].value, record->id, record->id,
                     escalated ? " --confirm" : "");
        return_carriage();
        return -1;
    }
    print_notice(arena,
                 "request %" PRId64 " (%s: %s) waits up to %s for the owner, who answers in the "
                 "console ('bailiff') or with 'bailiff approve %" PRId64 "%s'",
                 record->id, RISK_NAMES[record->risk], record->explanation,
                 format_duration(arena, runner->request->wait.ms), record->id,
                 escalated ? " --confirm" : "");
    if (runner->cli->engine->config.prompt_on_tty && !escalated) {
        runner->terminal = prompt_open(arena, runner->cli->engine->host.home, record);
    }
    return runner->terminal;
}

static bool read_answer(void *context, const Record *record, Answer *answer)
{
    const Runner *runner = context;
    return prompt_read(runner->terminal, record, answer);
}

static void note_ctrl_c(void *context, CtrlC how)
{
    Runner *runner = context;
    runner->ctrl_c = how;
}

/* The dot keeps a shell from dropping newlines at the end of the name. */
static void pass_on_directory(void *context, const char *directory)
{
    const Runner *runner = context;
    Arena *arena = runner->cli->arena;
    const char *cwd = runner->cli->engine->host.cwd;
    if (str_equal(directory, cwd)) {
        return;
    }
    const char *dotted = str_format(arena, "%s/.", directory);
    if (access(dotted, X_OK) != 0 || !fd_write_all(runner->directory_fd, dotted, strlen(dotted))) {
        print_notice(
            arena,
            "%s exists only inside the sandbox, so the next command starts in %s; begin it with cd",
            directory, cwd);
    }
}

/* A shell leaves its loop or script only if it got the SIGINT too, and its child died of it. */
void runner_pass_on_ctrl_c(CtrlC how)
{
    if (how != CTRL_C_NONE && fflush(stdout) == 0) {
        (void)kill(how == CTRL_C_RELAYED ? 0 : getpid(), SIGINT); /* else the status says it */
    }
}

/* Says what there is to say, and returns the exit status. */
static int report(const Runner *runner, const Record *record)
{
    Arena *arena = runner->cli->arena;
    if (record->outcome == OUTCOME_DENIED || record->outcome == OUTCOME_EXPIRED) {
        const char *advice = runner->ticket && record->outcome == OUTCOME_EXPIRED
                                 ? "it needs the owner after all, so give the original command "
                                   "again, beginning with cd if it is for another directory"
                                 : NULL;
        print_notice(arena, "%s", record_explain(arena, record, advice));
        return STATUS_REFUSED;
    }
    if (record->outcome == OUTCOME_TIMEOUT) {
        print_notice(arena, "timed out after %s; %s asks for longer",
                     format_duration(arena, record->capabilities.timeout_ms),
                     record->tool ? "max_execution_time in the manifest" : "--timeout");
        return STATUS_TIMED_OUT;
    }
    return record->exit_code == NO_EXIT_CODE ? STATUS_RUN_FAILED : record->exit_code;
}

static void keep_observation(void *context, const Observation *seen)
{
    const Runner *runner = context;
    *runner->seen = *seen;
}

void runner_observe(Cli *cli, const Request *request, Record *record, Observation *seen)
{
    Runner runner = {.cli = cli, .request = request, .terminal = -1, .seen = seen};
    const Frontend frontend = {
        .context = &runner,
        .input = STDIN_FILENO,
        .output = STDERR_FILENO,
        .errors = STDERR_FILENO,
        .on_warning = warn,
        .on_waiting = announce_wait,
        .on_input = read_answer,
        .on_ctrl_c = note_ctrl_c,
        .on_observed = keep_observation,
    };
    const bool ran = pipeline_run(cli->engine, cli->arena, request, &frontend, record, &cli->error);
    fd_close(&runner.terminal);
    for (size_t i = 0; i < record->notes.count; i++) {
        print_notice(cli->arena, "%s", record->notes.items[i]);
    }
    (void)(ran ? report(&runner, record) : cli_fail(cli)); /* the status is the caller's to say */
    runner_pass_on_ctrl_c(runner.ctrl_c);
}

static json_t *number_or_null(int64_t number)
{
    return number < 0 ? json_null() : json_integer(number);
}

static void print_result(const Runner *runner, const Record *record)
{
    static const char *const STREAM_FIELDS[] = {"stdout", "stderr"};
    Arena *arena = runner->cli->arena;
    json_t *result = json_new_object(arena);
    json_put_number(arena, result, "id", record->id);
    json_put_string(arena, result, "outcome", OUTCOME_NAMES[record->outcome]);
    json_put(arena, result, "exit_code", number_or_null(record->exit_code));
    for (size_t i = 0; i < COUNT_OF(STREAM_FIELDS); i++) {
        const Text *text = &runner->captured[i];
        json_put(arena, result, STREAM_FIELDS[i],
                 json_new_bytes(arena, text_string(text), text->length));
    }
    json_put_bool(arena, result, "truncated", runner->truncated);
    json_put_bool(arena, result, "timed_out", record->outcome == OUTCOME_TIMEOUT);
    json_put(arena, result, "duration_ms", number_or_null(record->duration_ms));
    json_put_string(arena, result, "backend", record->backend);
    json_put_strings(arena, result, "reasons", &record->reasons);
    json_put_strings(arena, result, "gaps", &record->gaps);
    json_put(arena, result, "connections", connections_to_json(arena, &record->connections));
    json_put_string(arena, result, "message",
                    record->decision == DECISION_DENY ? record->explanation : record->message);
    print_json(arena, result);
}

static bool wants_json(const Cli *cli)
{
    return cli->command->runs_child && cli_has(cli, "--json");
}

/* The requester's streams are never the command's, since they will be given up. */
static void show_until_detached(void *context, Stream stream, const char *bytes, size_t length)
{
    Runner *runner = context;
    const int fd = stream == STREAM_OUTPUT ? STDOUT_FILENO : STDERR_FILENO;
    if (!runner->detached && !fd_write_all(fd, bytes, length)) {
        runner->truncated = true; /* the record has it */
    }
}

static void detach(void *context, const Record *record)
{
    Runner *runner = context;
    if (wants_json(runner->cli)) {
        print_result(runner, record);
    } else {
        print_notice(runner->cli->arena,
                     "request %" PRId64 " runs in the background; 'bailiff ps %" PRId64
                     "' shows its output, and 'bailiff stop %" PRId64 "' ends it",
                     record->id, record->id, record->id);
    }
    runner->detached = true;
    fd_close(&runner->terminal);
    detach_finish(runner->detachment);
}

bool runner_read_options(Cli *cli, Request *request)
{
    request->wait.ms = DEFAULT_WAIT_MS;
    request->wait.given = cli_has(cli, "--wait");
    request->purpose = cli_value(cli, "--reason");
    return cli_duration_ms(cli, "--wait", &request->wait.ms);
}

static int run_and_report(Cli *cli, const Request *request, const char *ticket, int directory_fd,
                          Detachment *detachment)
{
    Runner runner = {
        .cli = cli,
        .request = request,
        .ticket = ticket,
        .directory_fd = directory_fd,
        .terminal = -1,
        .detachment = detachment,
        .captured = {text_new(cli->arena), text_new(cli->arena)},
    };
    const bool json = wants_json(cli);
    Frontend frontend = {
        .context = &runner,
        .input = STDIN_FILENO,
        .output = json ? -1 : STDOUT_FILENO,
        .errors = json ? -1 : STDERR_FILENO,
        /* The output need not be held for a result that nobody will read. */
        .on_output = json && !fd_is_null_device(STDOUT_FILENO) ? capture : NULL,
        .on_warning = warn,
        .on_waiting = announce_wait,
        .on_input = read_answer,
        .on_ctrl_c = note_ctrl_c,
        .on_directory = directory_fd < 0 ? NULL : pass_on_directory,
    };
    if (detachment) {
        frontend.output = -1;
        frontend.errors = -1;
        frontend.on_output = json ? capture : show_until_detached;
        frontend.on_under_way = detach;
    }
    Record record;
    const bool ran =
        ticket ? pipeline_redeem_ticket(cli->engine, cli->arena, ticket, &request->subject.command,
                                        &frontend, &record, &cli->error)
               : pipeline_run(cli->engine, cli->arena, request, &frontend, &record, &cli->error);
    fd_close(&runner.terminal);
    for (size_t i = 0; i < record.notes.count; i++) {
        print_notice(cli->arena, "%s", record.notes.items[i]);
    }
    if (json && record.id) {
        print_result(&runner, &record);
    }
    const int status = ran ? report(&runner, &record) : cli_fail(cli);
    if (running_kill_failed(&record)) {
        print_notice(cli->arena, "%s", KILL_ADVICE);
    }
    runner_pass_on_ctrl_c(runner.ctrl_c);
    return status;
}

/* The session and the requester are found first, since a fork changes both. */
static int start(Cli *cli, const Request *request, const char *ticket, int directory_fd)
{
    if (!cli_has(cli, "--background")) {
        return run_and_report(cli, request, ticket, directory_fd, NULL);
    }
    Request named = *request;
    named.session = requester_session(cli->arena, &cli->engine->host, request->session);
    named.requester = requester_name(cli->arena, &cli->engine->host);
    Detachment detachment;
    if (!detach_begin(&detachment, STDERR_FILENO + 1, &cli->error)) {
        return cli_fail(cli);
    }
    return detachment.in_child ? run_and_report(cli, &named, ticket, -1, &detachment)
                               : detachment.status;
}

int runner_run(Cli *cli, const Request *request)
{
    return start(cli, request, NULL, -1);
}

int runner_redeem(Cli *cli, const char *ticket, const CommandText *command, int directory_fd)
{
    return start(cli, &(Request){.subject.command = *command}, ticket, directory_fd);
}
