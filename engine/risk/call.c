/* Turns a judged call into parts: its own, or those of the commands that it wraps. */
#include "engine/risk/call.h"

#include <string.h>

/* Looking for a duplicate takes linear time, so a part with more needs may list one twice. */
enum { MOST_NEEDS_COMPARED = 256 };

Call call_new(Job *job, const Scope *scope)
{
    Call call = {.job = job, .scope = *scope};
    call.part.program = "";
    call.part.span = scope->span;
    call.part.wrappers = scope->wrappers;
    /* The copies share their items with the caller's: without capacity, a push copies them. */
    call.scope.assignments.capacity = scope->assignments.count;
    call.scope.circumstances.capacity = scope->circumstances.count;
    call.scope.wrappers.capacity = scope->wrappers.count;
    call.scope.invocations.capacity = scope->invocations.count;
    call.part.invocations = call.scope.invocations;
    call.part.wrappers.capacity = scope->wrappers.count;
    return call;
}

static void part_raise(Part *part, RiskLevel level, const char *reason)
{
    if (level > part->level || (level == part->level && !part->reason)) {
        part->level = level;
        part->reason = reason;
    }
}

static void part_need(Arena *arena, Part *part, Capability need)
{
    if (part->needs.count < MOST_NEEDS_COMPARED) {
        capset_add(arena, &part->needs, need.kind, need.value);
    } else {
        VECTOR_PUSH(arena, &part->needs, need);
    }
}

void call_raise(Call *call, RiskLevel level, const char *reason)
{
    part_raise(&call->part, level, reason);
}

void call_runs_code(Call *call, RiskLevel level, const char *reason)
{
    call_raise(call, level, reason);
    call->part.runs_code = true;
    call->part.writes_workspace = true;
}

void call_wipes(Call *call, const char *reason)
{
    call_raise(call, RISK_DANGEROUS, reason);
    call->job->wipe = call->job->wipe ? call->job->wipe : reason;
}

void call_block(Call *call, const char *reason)
{
    if (!call->part.blocked) {
        call->part.blocked = reason;
        call->part.level = RISK_DANGEROUS;
        call->part.reason = reason;
    }
}

void call_add_word(Call *call, const ShellWord *word)
{
    Part *part = &call->part;
    if (word->kind == WORD_LITERAL && part->certain_words == part->canonical.count) {
        part->certain_words++;
    }
    strings_push(call->job->arena, &part->canonical, word->text);
}

void call_need(Call *call, CapKind kind, const char *value)
{
    part_need(call->job->arena, &call->part, (Capability){kind, value});
}

static void complete_part(Call *call)
{
    Arena *arena = call->job->arena;
    Part *part = &call->part;
    for (size_t i = 0; i < call->scope.directories.count; i++) {
        strings_push(arena, &part->circumstances,
                     str_format(arena, "in %s", call->scope.directories.items[i]));
    }
    if (call->scope.directory_unknown) {
        strings_push(arena, &part->circumstances, "in a computed directory");
    }
    strings_extend(arena, &part->circumstances, &call->scope.circumstances);
    judge_assignments(call);
    judge_working_directory(call);
    judge_blocked(call);
    if (call->writes_outside && part->level == RISK_CAUTION) {
        part->reason = str_format(arena, "%s, writes outside the workspace", part->reason);
    }
    part_raise(part, RISK_SAFE, "only reads");
    part->altered = call->scope.altered;
    if (call->runs_module) {
        VECTOR_PUSH(arena, &part->invocations, part->canonical);
    }
    if (call->scope.exact_only || !part->program) {
        part->stem = (Strings){0};
    }
}

static size_t nested_cost(const Nested *nested)
{
    return nested->words.count + (nested->text ? strlen(nested->text) : 0);
}

static Taint judge_nested(const Call *call, const Scope *scope, const Nested *nested)
{
    Job *job = call->job;
    const size_t cost = nested_cost(nested);
    if (scope->depth > SHELL_MAX_DEPTH) {
        job->analysis.refusal =
            str_format(job->arena, "nested deeper than %d levels", SHELL_MAX_DEPTH);
    } else if (cost > job->nested_budget) {
        job->analysis.refusal = "it nests too much text to judge; split it up";
    }
    if (job->analysis.refusal) {
        return (Taint){0};
    }
    job->nested_budget -= cost;
    if (nested->text) {
        return judge_text(job, scope, nested->text, nested->words);
    }
    Call inner = call_new(job, scope);
    judge_program(&inner, nested->words);
    return call_finish(&inner);
}

/* The wrapper at `outer` leaves the list, and what it does goes to its riskiest command. */
static void fold_wrapper(Job *job, size_t outer)
{
    Part *parts = job->analysis.parts.items;
    const Part wrapper = parts[outer];
    const size_t count = --job->analysis.parts.count;
    memmove(parts + outer, parts + outer + 1, (count - outer) * sizeof *parts);

    Part *heir = &parts[outer];
    for (size_t i = outer + 1; i < count; i++) {
        heir = parts[i].level > heir->level ? &parts[i] : heir;
    }
    part_raise(heir, wrapper.level, wrapper.reason);
    heir->runs_code |= wrapper.runs_code;
    heir->writes_workspace |= wrapper.writes_workspace;
    for (size_t i = 0; i < wrapper.needs.count; i++) {
        part_need(job->arena, heir, wrapper.needs.items[i]);
    }
}

static Scope scope_within(const Call *call)
{
    Arena *arena = call->job->arena;
    Scope scope = call->scope;
    scope.depth++;
    scope.input.secret |= call->reads_secret;
    if (!call->is_builtin) {
        scope.unexported = (ShellAssignments){0};
    }
    if (call->part.program) {
        strings_push(arena, &scope.wrappers, call->part.program);
        VECTOR_PUSH(arena, &scope.invocations, call->part.canonical);
    }
    return scope;
}

static void judge_guesses(const Call *call)
{
    Job *job = call->job;
    Scope scope = scope_within(call);
    scope.assignments = (ShellAssignments){0}; /* one of them may be the guess */
    scope.feeder = NULL;
    scope.input_text = NULL;
    scope.exact_only = true;
    const size_t first = job->analysis.parts.count;
    for (size_t i = 0; i < call->guesses.count; i++) {
        const size_t cost = nested_cost(&call->guesses.items[i]);
        if (cost <= job->guess_budget) {
            job->guess_budget -= cost;
            job->nested_budget += cost;
            judge_nested(call, &scope, &call->guesses.items[i]);
        }
    }
    Part *parts = job->analysis.parts.items;
    size_t kept = first;
    for (size_t i = first; i < job->analysis.parts.count; i++) {
        if (parts[i].level == RISK_DANGEROUS) {
            parts[kept++] = parts[i];
        }
    }
    job->analysis.parts.count = kept;
}

/* The call's own part is the last so far. */
static Taint judge_started(const Call *call, Taint output)
{
    Job *job = call->job;
    const size_t outer = job->analysis.parts.count - 1;
    const Scope scope = scope_within(call);
    job->analysis.plain = false;
    for (size_t i = 0; i < call->nested.count; i++) {
        const Taint inner = judge_nested(call, &scope, &call->nested.items[i]);
        output.download |= inner.download;
        output.secret |= inner.secret;
    }
    taint_targets(call, output);
    if (call->stands_alone) {
        return output;
    }
    if (call->part.level < RISK_UNKNOWN && job->analysis.parts.count > outer + 1) {
        fold_wrapper(job, outer);
    } else {
        job->analysis.parts.items[outer].stem = (Strings){0};
    }
    return output;
}

Taint call_finish(Call *call)
{
    Job *job = call->job;
    complete_part(call);
    removals_finish(call);
    VECTOR_PUSH(job->arena, &job->analysis.parts, call->part);
    Taint output = taint_spread(call);
    job->has_changed_files |= call->part.level > RISK_SAFE && !call->nested.count;
    if (call->nested.count) {
        output = judge_started(call, output);
    }
    if (call->guesses.count) {
        judge_guesses(call);
    }
    return output;
}
