#include "tui/agent/rules/agent_rules.h"

#include "engine/base/path.h"
#include "engine/base/platform.h"
#include "engine/pipeline/context.h"
#include "engine/policy/binding_rules.h"
#include "tui/agent/rules/reading.h"

#include <unistd.h>

enum { MOST_ANCESTORS = 8 };

static bool is_go_between(const Agent *agent, const Strings *argv)
{
    static const char *const NAMES[] = {"sh",   "bash", "dash",    "zsh",
                                        "fish", "env",  "timeout", NULL};
    const bool is_agents_script =
        argv->count > 1 && str_equal(path_name(argv->items[1]), agent->name);
    return argv->count && str_index(NAMES, path_name(argv->items[0])) >= 0 && !is_agents_script;
}

/* An agent starts its hooks and commands through a shell, so it is the first ancestor that is not
 * one. What follows `--` is its prompt. */
static Strings find_arguments(Arena *arena, const Agent *agent)
{
    Process process = {.parent = getppid()};
    Strings argv = {0};
    for (int i = 0; i < MOST_ANCESTORS; i++) {
        argv = (Strings){0};
        if (!platform_process_arguments(arena, process.parent, &argv) ||
            !is_go_between(agent, &argv) ||
            !platform_describe_process(arena, process.parent, &process)) {
            break;
        }
    }
    for (size_t i = 0; i < argv.count; i++) {
        argv.count = str_equal(argv.items[i], "--") ? i : argv.count;
    }
    return argv;
}

static bool read_all(Reading *reading)
{
    static bool (*const READERS[AGENT_COUNT])(Reading *) = {
        [AGENT_CLAUDE] = claude_rules_read,
        [AGENT_CODEX] = codex_rules_read,
        [AGENT_GEMINI] = gemini_rules_read,
    };
    const Agent *agent = reading->agent;
    reading->found.for_one_call = true;
    return !READERS[agent->kind] || READERS[agent->kind](reading) ||
           error_prefix(reading->error, "cannot read %s's own rules", agent->title);
}

bool agent_rules_read(Engine *engine, const Agent *agent, const json_t *input, Request *request,
                      Error *error)
{
    Arena *arena = engine->arena;
    Workspace workspace;
    if (!context_find_workspace(engine, arena, request, &workspace, error)) {
        return false;
    }
    Reading reading = {
        .arena = arena,
        .host = &engine->host,
        .agent = agent,
        .workspace = workspace.root,
        .arguments = request->origin == ORIGIN_AGENT ? find_arguments(arena, agent) : (Strings){0},
        .input = input,
        .error = error,
    };
    const bool read = read_all(&reading);
    request->agent_rules = reading.found.rules;
    return read;
}

bool agent_rules_check(Arena *arena, const Host *host, const char *workspace, const Agent *agent,
                       Error *error)
{
    return read_all(&(Reading){
        .arena = arena, .host = host, .agent = agent, .workspace = workspace, .error = error});
}

bool agent_rules_depend_on(const char *assignment)
{
    static const char *const PREFIXES[] = {
        "CLAUDE_CONFIG_DIR=", "CLAUDE_PROJECT_DIR=", "CODEX_HOME=",
        "GEMINI_CLI_HOME=",   "GEMINI_CLI_SYSTEM_",  "GEMINI_PROJECT_DIR="};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        if (str_starts_with(assignment, PREFIXES[i])) {
            return true;
        }
    }
    return false;
}

void agent_rules_keep_for(Arena *arena, const char *written, Rules *rules)
{
    const Rule *met = binding_rule_for_text(arena, rules, written);
    if (met && !rule_permits(met)) {
        VECTOR_PUSH(arena, rules,
                    (Rule){.glob = "*",
                           .action = met->action,
                           .priority = met->priority,
                           .message = met->message,
                           .citation = met->citation});
    }
}

/* Gemini CLI wants more of a rule before it covers these. Such a rule is marked `dangerous`. */
static bool is_plain(const ShellCommand *command)
{
    return !command->redirects.count && !command->words_from.count;
}

bool agent_rules_let_through(Arena *arena, const Host *host, const Rules *rules, const char *line)
{
    const ShellContext context = {.home = host->home, .directory_unknown = true};
    const ShellScript script = shell_read(arena, line, &context);
    for (size_t i = 0; i < script.commands.count; i++) {
        const ShellCommand *command = &script.commands.items[i];
        const char *text =
            str_copy_n(arena, line + command->span.start, command->span.end - command->span.start);
        const Rule *rule = binding_rule_for_text(arena, rules, text);
        if (!rule || rule->action != ACTION_ALLOW || (!rule->dangerous && !is_plain(command))) {
            return false;
        }
    }
    return script.status == SHELL_OK && !script.opaque && script.commands.count;
}
