#include "backends/registry.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/quantity.h"
#include "engine/pipeline/request.h"
#include "tui/agent/hook/answer.h"
#include "tui/agent/hook/decide.h"
#include "tui/agent/setup/settings.h"
#include "tui/cli/commands.h"
#include "tui/cli/help.h"

#include <errno.h>
#include <unistd.h>

enum { MOST_INPUT_MB = 32, MARGINS_PER_DEADLINE = 5, LONGEST_MARGIN_MS = 5000 };

typedef struct {
    const Agent *agent;
    int64_t wait_ms;
    int64_t wait_ends_ms; /* on the steady clock */
} Terms;

/* The wait for the owner ends two margins before the agent gives up, which leaves one margin to
 * record that, and another for the denial that comes if even that hangs. */
static bool read_terms(Cli *cli, Terms *terms)
{
    terms->agent = agent_find(cli->operands.items[0]);
    if (!terms->agent) {
        return cli_reject(cli, "AGENT", "claude, codex, gemini or cursor", cli->operands.items[0]);
    }
    int64_t deadline_ms = (int64_t)terms->agent->usual_deadline_s * MS_PER_SECOND;
    terms->wait_ms = DEFAULT_WAIT_MS;
    if (!cli_duration_ms(cli, "--deadline", &deadline_ms) ||
        !cli_duration_ms(cli, "--wait", &terms->wait_ms)) {
        return false;
    }
    if (deadline_ms == 0) {
        return cli_reject(cli, "--deadline", "a time above zero", cli_value(cli, "--deadline"));
    }
    const int64_t share_ms = deadline_ms / MARGINS_PER_DEADLINE;
    const int64_t margin_ms = share_ms < LONGEST_MARGIN_MS ? share_ms : LONGEST_MARGIN_MS;
    terms->wait_ends_ms = clock_steady_ms() + deadline_ms - (2 * margin_ms);
    return hook_answer_within(deadline_ms - margin_ms, &cli->error);
}

static int64_t wait_left_ms(const Terms *terms)
{
    const int64_t left_ms = terms->wait_ends_ms - clock_steady_ms();
    if (left_ms < 0) {
        return 0;
    }
    return left_ms < terms->wait_ms ? left_ms : terms->wait_ms;
}

/* The caller owns the result. */
static json_t *read_event(Cli *cli)
{
    Text input = text_new(cli->arena);
    if (!fd_read_all(STDIN_FILENO, (size_t)MOST_INPUT_MB * BYTES_PER_MB, &input)) {
        if (errno == EFBIG) {
            error_set(&cli->error, "the input is larger than %d MB", MOST_INPUT_MB);
        } else {
            error_errno(&cli->error, "cannot read the input");
        }
        return NULL;
    }
    /* A file's content may hold a NUL. The fields that matter are checked for one later. */
    json_error_t problem;
    json_t *event = json_loadb(text_string(&input), input.length,
                               JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &problem);
    if (!event) {
        error_set(&cli->error, "cannot read the input as JSON: %s", problem.text);
    }
    return event;
}

static bool has_current_hook(Arena *arena, const Host *host, const Agent *agent,
                             const char *project)
{
    Error unusable; /* then the agent cannot use it either */
    Settings settings;
    const char *self = settings_own_program(arena, &unusable);
    return self &&
           settings_read(arena, agent, settings_path(arena, host, agent, project), &settings,
                         &unusable) &&
           settings_is_current(&settings, self);
}

static bool answer_event(Cli *cli, const Terms *terms, int *status)
{
    Arena *arena = cli->arena;
    json_auto_t *event = read_event(cli);
    const bool is_borrowed = terms->agent->kind == AGENT_CLAUDE && hook_call_is_cursors(event);
    const Agent *agent = is_borrowed ? &AGENTS[AGENT_CURSOR] : terms->agent;
    if (is_borrowed) {
        hook_answer_arm(agent);
    }
    HookCall call;
    if (!event || !hook_call_read(arena, agent, event, &call, &cli->error)) {
        return false;
    }
    if (call.use == USE_NONE) {
        *status = hook_answer_abstain();
        return true;
    }
    const Strings environment = strings_from_array(arena, (const char *const *)environ);
    cli->engine = engine_open(arena, &environment, call.project, &BUILT_IN_BACKENDS, &cli->error);
    if (!cli->engine) {
        return false;
    }
    /* Two hooks on one call would ask twice. */
    const Host *host = &cli->engine->host;
    if (is_borrowed && (has_current_hook(arena, host, agent, NULL) ||
                        has_current_hook(arena, host, agent, host->cwd))) {
        *status = hook_answer_abstain();
        return true;
    }
    return hook_decide(cli->engine, agent, &call, wait_left_ms(terms), cli_has(cli, "--wait"),
                       terms->wait_ends_ms, status, &cli->error);
}

static int run(Cli *cli)
{
    const Strings arguments = cli->operands;
    cli->operands = (Strings){0};
    const bool parsed = cli_parse(cli, &arguments);
    if (parsed && cli_has(cli, HELP_OPTION.name)) {
        help_command(cli->arena, cli->command);
        return STATUS_OK;
    }
    Terms terms = {0};
    int status = STATUS_OK;
    if (parsed && read_terms(cli, &terms) && answer_event(cli, &terms, &status)) {
        return status;
    }
    return hook_answer_deny(
        cli->arena, str_format(cli->arena,
                               "Bailiff failed, so nothing ran: %s. If the call itself is not at "
                               "fault, tell the user, who can run 'bailiff doctor'.",
                               cli->error.message));
}

static const Option OPTIONS[] = {
    {"--deadline", "SECONDS", "when the agent gives up on the hook; the answer comes earlier",
     false},
    {"--wait", "SECONDS", "how long to wait for the owner (120; 0 never waits)", false},
    {0},
};

const Command HOOK_COMMAND = {
    .name = "hook",
    .operands = "claude|codex|gemini|cursor",
    .summary = "Answer an agent's hook: deny the call, or put its command in the sandbox",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .starts_bare = true,
    .examples = "bailiff hook claude --deadline 600 < call.json\n"
                "bailiff hook gemini --wait 0 < call.json",
    .run = run,
};
