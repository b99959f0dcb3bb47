#include "tui/agent/hook/answer.h"

#include "engine/base/clock.h"
#include "engine/base/escape.h"
#include "engine/base/file.h"

#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { STATUS_ANSWERED = 0, STATUS_BLOCKS = 2, US_PER_MS = 1000, HANDLER_STACK_BYTES = 64 * 1024 };

/* In each, @ stands for a JSON value. */
typedef struct {
    const char *deny;
    const char *rewrite;
    const char *approved;
    const char *abstain;
} Wire;

#define PRE_TOOL_USE(decision, rest)                                                               \
    "{\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\","                                   \
    "\"permissionDecision\":\"" decision "\"" rest "}}\n"

/* Codex takes a bare allow as a failed hook. Cursor takes silence as one. */
static const Wire WIRES[AGENT_COUNT] = {
    [AGENT_CLAUDE] = {PRE_TOOL_USE("deny", ",\"permissionDecisionReason\":@"),
                      PRE_TOOL_USE("allow", ",\"updatedInput\":@"), PRE_TOOL_USE("allow", ""), ""},
    [AGENT_CODEX] = {PRE_TOOL_USE("deny", ",\"permissionDecisionReason\":@"),
                     PRE_TOOL_USE("allow", ",\"updatedInput\":@"), "", ""},
    [AGENT_GEMINI] = {"{\"decision\":\"deny\",\"reason\":@}\n",
                      "{\"decision\":\"allow\",\"hookSpecificOutput\":{"
                      "\"hookEventName\":\"BeforeTool\",\"tool_input\":@}}\n",
                      "{\"decision\":\"allow\"}\n", ""},
    [AGENT_CURSOR] = {"{\"permission\":\"deny\",\"user_message\":@,\"agent_message\":@}\n",
                      "{\"permission\":\"allow\",\"updated_input\":@}\n",
                      "{\"permission\":\"allow\"}\n", "{\"permission\":\"allow\"}\n"},
};

/* A signal handler can reach nothing but globals. */
static const Wire *wire;
static pid_t armed_process;
static volatile sig_atomic_t answer_begun;

static int block_by_status(const char *reason)
{
    const bool told =
        fd_write_all(STDERR_FILENO, reason, strlen(reason)) && fd_write_all(STDERR_FILENO, "\n", 1);
    (void)told; /* there is nowhere else to say it */
    return STATUS_BLOCKS;
}

/* Async-signal-safe. */
static int send_answer(const char *form, const char *value)
{
    answer_begun = true;
    bool sent = true;
    while (sent && *form) {
        const size_t fixed = strcspn(form, "@");
        sent = fixed ? fd_write_all(STDOUT_FILENO, form, fixed)
                     : fd_write_all(STDOUT_FILENO, value, strlen(value));
        form += fixed ? fixed : 1;
    }
    return sent ? STATUS_ANSWERED : block_by_status("bailiff: cannot write the hook's answer");
}

static _Noreturn void deny_and_exit(const char *quoted_reason)
{
    _exit(wire && !answer_begun ? send_answer(wire->deny, quoted_reason)
                                : block_by_status(quoted_reason));
}

static void on_signal(int number)
{
    if (getpid() != armed_process) {
        /* A child, such as a condition's, must die as it would have, and not answer. */
        (void)signal(number, SIG_DFL);
        (void)raise(number);
        return;
    }
    deny_and_exit(number == SIGALRM
                      ? "\"Bailiff could not decide in time, so nothing ran. Try again; if it "
                        "happens again, ask the user to run 'bailiff doctor'.\""
                      : "\"Bailiff was stopped or crashed before it decided, so nothing ran. Try "
                        "again; if it happens again, tell the user.\"");
}

static bool catch_signals(void)
{
    static const int FATAL[] = {SIGALRM, SIGTERM, SIGINT,  SIGHUP, SIGQUIT, SIGPIPE,
                                SIGSEGV, SIGBUS,  SIGILL,  SIGFPE, SIGABRT, SIGSYS,
                                SIGTRAP, SIGXCPU, SIGUSR1, SIGUSR2};
    static char handler_stack[HANDLER_STACK_BYTES]; /* the crash may be a stack overflow */
    const stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    sigset_t caught;
    bool done = sigaltstack(&stack, NULL) == 0 && sigfillset(&action.sa_mask) == 0 &&
                sigemptyset(&caught) == 0;
    for (size_t i = 0; done && i < COUNT_OF(FATAL); i++) {
        done = sigaction(FATAL[i], &action, NULL) == 0 && sigaddset(&caught, FATAL[i]) == 0;
    }
    return done && sigprocmask(SIG_UNBLOCK, &caught, NULL) == 0;
}

void hook_answer_arm(const Agent *agent)
{
    wire = agent ? &WIRES[agent->kind] : NULL;
    armed_process = getpid();
    if (!catch_signals()) {
        deny_and_exit("\"Bailiff cannot catch signals, so nothing ran. Tell the user.\"");
    }
}

bool hook_answer_within(int64_t milliseconds, Error *error)
{
    const struct itimerval timer = {
        .it_value = {milliseconds / MS_PER_SECOND, milliseconds % MS_PER_SECOND * US_PER_MS}};
    return setitimer(ITIMER_REAL, &timer, NULL) == 0 || error_errno(error, "cannot set a timer");
}

void hook_answer_exhausted(void)
{
    if (armed_process) {
        deny_and_exit("\"Bailiff ran out of memory, so nothing ran. Try something smaller.\"");
    }
}

int hook_answer_deny(Arena *arena, const char *reason)
{
    const char *visible = escape_visible(arena, reason);
    if (!wire) {
        return block_by_status(visible);
    }
    Text quoted = text_new(arena);
    json_write_string(&quoted, visible);
    return send_answer(wire->deny, text_string(&quoted));
}

int hook_answer_abstain(void)
{
    return send_answer(wire->abstain, "");
}

int hook_answer_approved(void)
{
    return send_answer(wire->approved, "");
}

/* Claude Code replaces all of the input, so every other field goes back with this one. */
int hook_answer_replace(Arena *arena, const HookCall *call, const char *field, const char *value)
{
    if (json_object_set_new(call->input, field, json_string(value)) != 0) {
        return hook_answer_deny(arena, "Bailiff cannot write this command as JSON, so nothing ran: "
                                       "its own path or the command is not UTF-8.");
    }
    return send_answer(wire->rewrite, json_line(arena, call->input));
}
