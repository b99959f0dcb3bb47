#include "tui/agent/hook/decide.h"

#include "engine/admin/running.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/pipeline/pipeline.h"
#include "engine/pipeline/refusal.h"
#include "engine/session/agent_tmp.h"
#include "tui/agent/hook/answer.h"
#include "tui/agent/hook/command.h"
#include "tui/agent/hook/files.h"
#include "tui/agent/hook/gemini_paths.h"
#include "tui/agent/hook/rewrite.h"
#include "tui/agent/rules/agent_rules.h"
#include "tui/cli/output.h"
#include "tui/format.h"

#include <inttypes.h>

/* Taken for a call that names none. It is Claude Code's. */
enum { USUAL_TOOL_TIMEOUT_MS = 120000 };

typedef struct {
    Arena *arena;
    Engine *engine;
    const Agent *agent;
    const HookCall *call;
    Request request;
    Frontend frontend;
    Record record;
    int status;
} Hook;

static int announce_wait(void *context, const Record *record)
{
    const Hook *hook = context;
    print_notice(hook->arena, "request %" PRId64 " waits for the owner in the console ('bailiff')",
                 record->id);
    return -1;
}

static const char *explain_refusal(const Hook *hook)
{
    const char *advice = NULL;
    if (hook->request.subject.refusal) {
        advice = "To ask for more access, write: bailiff run --net HOST --read PATH --write PATH "
                 "--reason 'WHY' -c 'LINE'";
    } else if (hook->call->use == USE_SEARCH && hook->record.outcome == OUTCOME_DENIED) {
        advice = "Search a narrower directory, or use grep in the shell, which skips closed paths";
    }
    return str_format(hook->arena, "Bailiff: %s",
                      record_explain(hook->arena, &hook->record, advice));
}

/* Through the pipeline, so that the owner finds it in the history. */
static bool refuse_command(Hook *hook, Error *error)
{
    if (!pipeline_run(hook->engine, hook->arena, &hook->request, &hook->frontend, &hook->record,
                      error)) {
        return false;
    }
    hook->status = hook_answer_deny(hook->arena, explain_refusal(hook));
    return true;
}

/* Agents pass long timeouts out of habit, which must not raise a question. */
static int64_t usual_timeout_ms(const Hook *hook)
{
    const Workspace anywhere = {.root = hook->engine->host.cwd};
    const int64_t most = mode_capabilities(hook->arena, MODE_WORKSPACE_WRITE, &anywhere).timeout_ms;
    return hook->call->timeout_ms < most ? hook->call->timeout_ms : most;
}

/* Locating the request pins the workspace, which the subcommand then finds through the session. */
static bool pass_to_bailiff(Hook *hook, const Strings *given, Error *error)
{
    Arena *arena = hook->arena;
    Strings words = STRINGS(arena, given->items[0]);
    if (str_equal(given->items[0], "check")) {
        words = STRINGS(arena, "check", "--agent", hook->agent->name);
    }
    strings_extend(arena, &words, &(Strings){given->items + 1, given->count - 1, 0});
    Location here;
    const char *line =
        pipeline_locate(hook->engine, arena, &hook->request, &here, error)
            ? rewrite_subcommand(arena, &hook->engine->host, &words, here.session, error)
            : NULL;
    if (!line) {
        return false;
    }
    hook->status = hook_answer_replace(arena, hook->call, "command", line);
    return true;
}

/* An agent that backgrounds a command itself holds the process and reads its output. */
static RewriteKind choose_rewrite(const Hook *hook)
{
    if (hook->request.background) {
        return hook->call->background ? REWRITE_PLAIN : REWRITE_DETACHING;
    }
    return hook->agent->keeps_directory ? REWRITE_KEEPING_DIRECTORY : REWRITE_PLAIN;
}

static const char *explain_with_advice(const Hook *hook)
{
    const char *refusal = explain_refusal(hook);
    return running_kill_failed(&hook->record)
               ? str_format(hook->arena, "%s. Note that %s.", refusal, KILL_ADVICE)
               : refusal;
}

static bool decide_command(Hook *hook, Error *error)
{
    Arena *arena = hook->arena;
    const Host *host = &hook->engine->host;
    Request *request = &hook->request;
    request->background = hook->call->background;
    request->timeout_ms = request->background ? 0 : usual_timeout_ms(hook);
    Strings subcommand = {0};
    request->subject.refusal =
        hook_command_read(arena, host, hook->call->command, request, &subcommand);
    if (request->subject.refusal) {
        return refuse_command(hook, error);
    }
    if (subcommand.count) {
        return pass_to_bailiff(hook, &subcommand, error);
    }
    if (!request->background) {
        request->wait.caller_limit_ms =
            hook->call->timeout_ms ? hook->call->timeout_ms : USUAL_TOOL_TIMEOUT_MS;
    }
    if (!str_equal(request->subject.command.line, hook->call->command)) {
        agent_rules_keep_for(arena, hook->call->command, &request->agent_rules);
    }
    const char *ticket = NULL;
    if (!pipeline_issue_ticket(hook->engine, arena, request, &hook->frontend, &hook->record,
                               &ticket, error)) {
        return false;
    }
    if (!ticket) {
        hook->status = hook_answer_deny(arena, explain_with_advice(hook));
        return true;
    }
    /* Gemini CLI alone asks or refuses after a hook's allow. */
    const bool agent_allows =
        hook->agent->kind == AGENT_GEMINI &&
        agent_rules_let_through(arena, host, &request->agent_rules, hook->call->command);
    const char *line = rewrite_line(arena, host, &request->subject.command, ticket,
                                    choose_rewrite(hook), agent_allows, error);
    if (!line) {
        return false;
    }
    hook->status = hook_answer_replace(arena, hook->call, "command", line);
    return true;
}

static bool share_tmp_files(const Hook *hook, const Location *here, Error *error)
{
    const HookCall *call = hook->call;
    for (size_t i = 0; i < call->targets.count; i++) {
        const char *path =
            hook_files_locate(hook->arena, &hook->engine->host, call->targets.items[i].path);
        if (!agent_tmp_share(hook->arena, here->analyser->places, here->session, path,
                             call->use == USE_WRITE, error)) {
            return false;
        }
    }
    return true;
}

/* The agent applies its rules about files to its ordinary file tools, and not to these. */
static bool read_file_rules(Hook *hook, Error *error)
{
    Rules *rules = &hook->request.agent_rules;
    if (!agent_rules_read(hook->engine, hook->agent, NULL, &hook->request, error)) {
        return false;
    }
    const size_t count = rules->count;
    rules->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (rules->items[i].path) {
            rules->items[rules->count++] = rules->items[i];
        }
    }
    return true;
}

static bool decide_files(Hook *hook, Error *error)
{
    Arena *arena = hook->arena;
    Request *request = &hook->request;
    const char *pinned = NULL;
    if (hook->agent->kind == AGENT_GEMINI) {
        hook->call = gemini_paths_resolve(arena, &hook->engine->host, hook->call, &pinned, error);
    }
    Location here;
    if (!hook->call || (hook->call->use == USE_SEND && !read_file_rules(hook, error)) ||
        !pipeline_locate(hook->engine, arena, request, &here, error)) {
        return false;
    }
    const bool guarded = hook_files_prepare(arena, here.analyser->places, hook->agent, hook->call,
                                            &request->subject);
    if (guarded) {
        if (!pipeline_run(hook->engine, arena, request, &hook->frontend, &hook->record, error)) {
            return false;
        }
        if (hook->record.outcome != OUTCOME_SUCCESS) {
            hook->status = hook_answer_deny(arena, explain_refusal(hook));
            return true;
        }
    }
    if (!share_tmp_files(hook, &here, error)) {
        return false;
    }
    if (pinned) {
        hook->status = hook_answer_replace(arena, hook->call, "file_path", pinned);
    } else {
        /* Whether a file may leave the machine is for the agent to ask. */
        hook->status =
            guarded && hook->call->use != USE_SEND ? hook_answer_approved() : hook_answer_abstain();
    }
    return true;
}

/* The model chooses a call's directory, so the workspace is found before going there. */
static bool enter_directory(Hook *hook, Error *error)
{
    Host *host = &hook->engine->host;
    Workspace workspace;
    if (!workspace_find(hook->arena, host, NULL, &workspace, error)) {
        return false;
    }
    hook->request.workspace = workspace.root;
    host->cwd = hook_files_locate(hook->arena, host, hook->call->directory);
    return file_is_directory(host->cwd) || error_set(error, "%s is not a directory", host->cwd);
}

bool hook_decide(Engine *engine, const Agent *agent, const HookCall *call, int64_t wait_ms,
                 bool wait_given, int64_t answer_by_ms, int *status, Error *error)
{
    Hook hook = {
        .arena = engine->arena,
        .engine = engine,
        .agent = agent,
        .call = call,
        .request = {.session = call->session,
                    .origin = ORIGIN_AGENT,
                    .purpose = call->description,
                    .wait = {.ms = wait_ms, .given = wait_given, .answer_by_ms = answer_by_ms}},
        .frontend = {.input = -1, .output = -1, .errors = -1, .on_waiting = announce_wait},
    };
    hook.frontend.context = &hook;
    /* Read where the agent is, before going where the model wants. */
    const bool answered =
        (call->use != USE_SHELL ||
         agent_rules_read(engine, agent, call->input, &hook.request, error)) &&
        (!call->directory || enter_directory(&hook, error)) &&
        (call->use == USE_SHELL ? decide_command(&hook, error) : decide_files(&hook, error));
    *status = hook.status;
    return answered;
}
