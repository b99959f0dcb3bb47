/* From a line to its calls: reads the shell text, and follows data between its commands. */
#include "engine/base/escape.h"
#include "engine/caps/variables.h"
#include "engine/risk/implied_needs/credentials.h"

#include <string.h>

/* Nested text and words may add up to this much, and this many times the line's own length. */
enum { NESTED_BUDGET_BASE = 256 * 1024, NESTED_BUDGET_FACTOR = 4, LONGEST_NAME = 255 };

enum { MOST_NAMES_COMPARED = 20000 };

/* The passed variables that the text could use. Testing every one would cost more than parsing. */
static Strings usable_environment(const Job *job, const char *text)
{
    const Strings *all = &job->places->host->environment;
    Strings usable = {0};
    for (size_t i = 0; i < all->count; i++) {
        char name[LONGEST_NAME + 1];
        const size_t length = strcspn(all->items[i], "=");
        if (length > LONGEST_NAME) {
            continue;
        }
        memcpy(name, all->items[i], length);
        name[length] = '\0';
        const bool wanted =
            str_equal(name, "PATH") || str_equal(name, "HOME") || strstr(text, name);
        if (wanted && variable_is_passed(job->analyser->config, name)) {
            strings_push(job->arena, &usable, all->items[i]);
        }
    }
    return usable;
}

static Taint gather(Taint taint, const ShellIndexes *sources, const Taint *outputs)
{
    for (size_t i = 0; i < sources->count; i++) {
        taint.download |= outputs[sources->items[i]].download;
        taint.secret |= outputs[sources->items[i]].secret;
    }
    return taint;
}

static bool is_fork_bomb(const ShellCommand *command)
{
    return command->forks && command->function && command->words.count &&
           word_is(&command->words.items[0], command->function);
}

static void judge_function_call(Call *call, const ShellCommand *command)
{
    Arena *arena = call->job->arena;
    for (size_t i = 0; i < command->words.count; i++) {
        strings_push(arena, &call->part.words, command->words.items[i].text);
        call_add_word(call, &command->words.items[i]);
    }
    call->part.program = command->words.items[0].text;
    call->is_builtin = true;
    call_raise(call, RISK_SAFE, "is a function of this line, judged by its body");
}

static const ShellCommand *sole_feeder(const Scope *outer, const ShellScript *script,
                                       const ShellCommand *command)
{
    if (command->input_from.count != 1) {
        return command->input_from.count ? NULL : outer->feeder;
    }
    return &script->commands.items[command->input_from.items[0]];
}

/* The redirections of exec and of a compound command serve the commands after them. */
static bool keeps_redirections(const ShellCommand *command)
{
    return !command->words.count ||
           (command->words.count == 1 && word_is(command->words.items, "exec"));
}

static Taint judge_command(Job *job, const Scope *outer, const ShellScript *script,
                           const ShellCommand *command, const Taint *outputs)
{
    Scope scope = *outer;
    scope.directories = command->directories;
    scope.directory_unknown = command->directory_unknown;
    scope.assignments = command->assignments;
    scope.unexported = command->unexported;
    scope.variables_unknown = command->variables_unknown;
    scope.feeder = sole_feeder(outer, script, command);
    scope.input = gather(outer->input, &command->input_from, outputs);
    scope.substituted = gather(outer->substituted, &command->words_from, outputs);
    scope.input_text = NULL;
    scope.span = outer->depth ? outer->span : command->span;

    Call call = call_new(job, &scope);
    for (size_t i = 0; i < command->redirects.count; i++) {
        judge_redirect(&call, &command->redirects.items[i]);
    }
    job->holds_connection |=
        keeps_redirections(command) && capset_has_kind(&call.part.needs, CAP_NET);
    /* The program's own reason says more than that of its redirection. */
    const Part redirected = call.part;
    call.part.level = RISK_SAFE;
    call.part.reason = NULL;
    if (command->calls_function) {
        judge_function_call(&call, command);
    } else if (command->words.count) {
        judge_program(&call, (Words){command->words.items, command->words.count});
    } else {
        call_raise(&call, RISK_SAFE, command->redirects.count ? NULL : "only sets a variable");
    }
    call_raise(&call, redirected.level, redirected.reason);
    if (is_fork_bomb(command)) {
        call_block(&call, "is a fork bomb");
    }
    Taint output = call_finish(&call);
    output.download |= scope.input.download || scope.substituted.download;
    output.secret |= scope.input.secret || scope.substituted.secret;
    return output;
}

static void add_unknown_part(Job *job, const Scope *scope, const char *text, const char *reason)
{
    Call call = call_new(job, scope);
    call.part.program = NULL;
    strings_push(job->arena, &call.part.words, text);
    call_runs_code(&call, RISK_UNKNOWN, reason);
    call_finish(&call);
}

static bool part_mentions(const Part *part, const char *name)
{
    const Strings *lists[] = {&part->words, &part->circumstances};
    for (size_t k = 0; k < COUNT_OF(lists); k++) {
        for (size_t i = 0; i < lists[k]->count; i++) {
            if (strstr(lists[k]->items[i], name)) {
                return true;
            }
        }
    }
    return false;
}

/* The need goes to the parts, from `first` on, that mention it, or else to the first of them. */
static void need_variable(Job *job, size_t first, const char *name)
{
    bool placed = false;
    for (size_t i = first; i < job->analysis.parts.count; i++) {
        Part *part = &job->analysis.parts.items[i];
        if (part_mentions(part, name)) {
            capset_add(job->arena, &part->needs, CAP_ENV, name);
            placed = true;
        }
    }
    if (!placed && first < job->analysis.parts.count) {
        capset_add(job->arena, &job->analysis.parts.items[first].needs, CAP_ENV, name);
    }
}

bool job_withholds(const Job *job, const char *name)
{
    /* Bash sets these itself, whatever it inherits. */
    static const char *const OWN[] = {"PWD", "OLDPWD", "SHLVL", "_", "HOSTNAME", "IFS", NULL};
    return environment_get(&job->places->host->environment, name) && str_index(OWN, name) < 0 &&
           !str_starts_with(name, "BAILIFF_") && !variable_is_passed(job->analyser->config, name);
}

Taint judge_text(Job *job, const Scope *scope, const char *text, Words parameters)
{
    ShellContext context = {
        .directories = scope->directories,
        .directory_unknown = scope->directory_unknown,
        .home = job->places->host->home,
        .environment = usable_environment(job, text),
        .assignments = scope->assignments,
        .unexported = scope->unexported,
        .variables_unknown = scope->variables_unknown,
        .depth = scope->depth,
    };
    for (size_t i = 0; i < parameters.count; i++) {
        VECTOR_PUSH(job->arena, &context.parameters, parameters.items[i]);
    }
    const ShellScript script = shell_read(job->arena, text, &context);
    if (!scope->depth) {
        job->analysis.parsed = script.status == SHELL_OK;
        job->analysis.plain = script.plain;
    }
    if (script.status == SHELL_TOO_LARGE) {
        job->analysis.refusal = script.problem;
        return (Taint){0};
    }

    const size_t first = job->analysis.parts.count;
    if (!job->analysis.parts.capacity) {
        VECTOR_PRESIZE(job->arena, &job->analysis.parts, script.commands.count + 2);
    }
    Taint *outputs = arena_array(job->arena, script.commands.count + 1, sizeof *outputs);
    Taint all = {0};
    for (size_t i = 0; i < script.commands.count && !job->analysis.refusal; i++) {
        outputs[i] = judge_command(job, scope, &script, &script.commands.items[i], outputs);
        all.download |= outputs[i].download;
        all.secret |= outputs[i].secret;
    }
    if (script.status != SHELL_OK) {
        add_unknown_part(job, scope, text,
                         str_format(job->arena, "does not parse: %s", script.problem));
    } else if (script.opaque) {
        add_unknown_part(job, scope, text, script.opaque);
    }
    for (size_t i = 0; i < script.variables.count; i++) {
        if (job_withholds(job, script.variables.items[i])) {
            need_variable(job, first, script.variables.items[i]);
        }
    }
    return all;
}

static Job *job_new(Arena *arena, const Analyser *analyser, size_t length, Scope *scope)
{
    Job *job = ARENA_NEW(arena, Job);
    job->arena = arena;
    job->analyser = analyser;
    job->places = analyser->places;
    job->nested_budget = NESTED_BUDGET_BASE + NESTED_BUDGET_FACTOR * length;
    job->guess_budget = job->nested_budget / NESTED_BUDGET_FACTOR;
    job->runner_budget = job->nested_budget;
    job->names_budget = MOST_NAMES_COMPARED;
    *scope = (Scope){.directories = STRINGS(arena, job->places->host->cwd), .span = {0, length}};
    return job;
}

static Analysis job_finish(Job *job, const Scope *scope)
{
    Analysis *analysis = &job->analysis;
    if (analysis->refusal) {
        add_unknown_part(job, scope, "", analysis->refusal);
    }
    credentials_settle(job);
    git_tokens_settle(job);
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const RiskLevel level = analysis->parts.items[i].level;
        analysis->level = level > analysis->level ? level : analysis->level;
    }
    return *analysis;
}

Analysis analyse_line(Arena *arena, const Analyser *analyser, const char *line)
{
    Scope scope;
    Job *job = job_new(arena, analyser, strlen(line), &scope);
    judge_text(job, &scope, line, (Words){0});
    return job_finish(job, &scope);
}

static Words literal_words(Arena *arena, const Strings *strings)
{
    ShellWords words = {0};
    for (size_t i = 0; i < strings->count; i++) {
        VECTOR_PUSH(arena, &words, shell_literal(arena, strings->items[i]));
    }
    return (Words){words.items, words.count};
}

Analysis analyse_script(Arena *arena, const Analyser *analyser, const char *script,
                        const Strings *parameters)
{
    Scope scope;
    Job *job = job_new(arena, analyser, strlen(script), &scope);
    judge_text(job, &scope, script, literal_words(arena, parameters));
    return job_finish(job, &scope);
}

Analysis analyse_argv(Arena *arena, const Analyser *analyser, const Strings *argv)
{
    return analyse_long_argv(arena, analyser, argv, SHELL_MAX_BYTES);
}

Analysis analyse_long_argv(Arena *arena, const Analyser *analyser, const Strings *argv,
                           size_t most_bytes)
{
    Scope scope;
    Job *job = job_new(arena, analyser, strlen(escape_shell_words(arena, argv)), &scope);
    job->analysis.parsed = true;
    job->analysis.plain = true;
    if (scope.span.end > most_bytes) {
        job->analysis.refusal = "the command is longer than 1 MiB";
    } else if (argv->count) {
        Call call = call_new(job, &scope);
        judge_program(&call, literal_words(arena, argv));
        call_finish(&call);
    }
    return job_finish(job, &scope);
}
