/* What a declared tool adds to a request's way through the pipeline. */
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/pipeline/inspection.h"
#include "engine/pipeline/run.h"
#include "engine/sandbox/environment.h"
#include "engine/sandbox/scratch.h"
#include "engine/tools/arguments.h"

#include <inttypes.h>

struct ToolRun {
    Inspection inspection;
    Resolved resolved;
    Request request; /* the requester's, with the command filled in */
    Mode mode;
    DeclaredRun declared;
};

static Refusal refusal_of_draft(Arena *arena, const Inspection *inspection)
{
    const Demotion *demotion = &inspection->trust.demotion;
    if (inspection->demoted) {
        return (Refusal){demotion->reason, demotion->explanation, NULL, true};
    }
    const char *name = inspection->trust.name;
    return (Refusal){.reason = "draft",
                     .explanation = str_format(arena,
                                               "%s cannot run until the owner approves it, in the "
                                               "console or with 'bailiff tool approve %s'",
                                               name, name)};
}

static const char *explain(Arena *arena, const Refusal *refusal)
{
    return str_format(arena, "%s: %s%s", refusal->reason, refusal->explanation,
                      refusal->demotes ? "; the tool is a draft again, for the owner to review"
                                       : "");
}

/* Nothing was resolved, so the record shows what was asked for. */
static bool refuse(Run *run, const Refusal *refusal, Error *error)
{
    Arena *arena = run->arena;
    Request *request = &run->tool->request;
    request->command.argv = STRINGS(arena, request->tool);
    strings_extend(arena, &request->command.argv, &request->parameters);
    run->plan = (Plan){.analysis.level = RISK_UNKNOWN,
                       .capabilities.preset = "none",
                       .verdict = {.decision = DECISION_DENY,
                                   .reasons = STRINGS(arena, refusal->reason),
                                   .explanation = explain(arena, refusal),
                                   .answered_by = ANSWERED_BY_POLICY}};
    run_describe(run);
    return run_store(run, OUTCOME_DENIED, error);
}

static bool refuse_parameters(Run *run, Error *error)
{
    const Resolved *resolved = &run->tool->resolved;
    const Refusal *refusal = &resolved->refusal;
    const Demotion why = {refusal->reason, refusal->explanation, refusal->requested,
                          resolved->scope, 0};
    return (!refusal->demotes || trust_demote(run->store, &run->tool->inspection.trust, &why,
                                              ANSWERED_BY_POLICY, error)) &&
           refuse(run, refusal, error);
}

/* The mode tells policy whether the workspace is written. It grants nothing. */
static Mode mode_for(const Places *places, const CapSet *access)
{
    const char *root = places->workspace.root;
    for (size_t i = 0; i < access->count; i++) {
        const char *path = access->items[i].value;
        if (access->items[i].kind == CAP_WRITE &&
            (path_within(root, path) || path_within(path, root))) {
            return MODE_WORKSPACE_WRITE;
        }
    }
    return MODE_READ_ONLY;
}

static void declare(Run *run)
{
    Arena *arena = run->arena;
    ToolRun *tool = run->tool;
    Judge *judge = run->judge;
    const Trust *trust = &tool->inspection.trust;
    const Pins *pins = &tool->inspection.declaration.pins;
    const int64_t needed = judge->engine->config.trial_runs;
    Capabilities *capabilities = &tool->resolved.capabilities;

    capset_add_all(arena, &judge->requested, &capabilities->access);
    tool->mode = mode_for(judge->places, &capabilities->access);
    tool->request.mode = &tool->mode;
    for (size_t i = 0; i < pins->count; i++) {
        if (pins->items[i].runs &&
            places_classify(judge->places, pins->items[i].path, false) != PLACE_AMBIENT) {
            capset_add(arena, &capabilities->access, CAP_READ, pins->items[i].path);
        }
    }
    tool->declared.capabilities = *capabilities;
    tool->declared.escape = tool->resolved.escape;
    if (trust->successes < needed) {
        tool->declared.trial =
            str_format(arena, "the tool %s is on trial, with %" PRId64 " of %" PRId64 " successes",
                       trust->name, trust->successes, needed);
    }
    judge->tool = &tool->declared;
}

bool run_tool_prepare(Run *run, Error *error)
{
    Arena *arena = run->arena;
    Places *places = run->judge->places;
    ToolRun *tool = ARENA_NEW(arena, ToolRun);
    const Declaration *declaration = &tool->inspection.declaration;
    tool->request = *run->request;
    tool->request.command = (CommandText){0};
    run->tool = tool;
    run->request = &tool->request;
    run->judge->request = &tool->request;
    places->allowed = (Strings){0}; /* a tool reads what it declares, not paths.allow too */

    if (!inspect_tool(run->judge->engine, arena, tool->request.tool, places, &tool->inspection,
                      error) ||
        !run_open_store(run, error)) {
        return false;
    }
    if (!tool->inspection.trust.approval) {
        const Refusal refusal = refusal_of_draft(arena, &tool->inspection);
        return refuse(run, &refusal, error);
    }
    if (!bindings_resolve(arena, places, &declaration->manifest, &tool->request.parameters,
                          &tool->resolved, error)) {
        return false;
    }
    if (tool->resolved.refusal.reason) {
        return refuse_parameters(run, error);
    }
    declare(run);
    return arguments_fill(arena, places, declaration, &tool->resolved, &tool->request.command.argv,
                          error);
}

bool run_tool_recheck(Run *run, Error *error)
{
    Inspection now;
    if (!inspect_tool(run->judge->engine, run->arena, run->request->tool, run->judge->places, &now,
                      error)) {
        return run_fail(run, error);
    }
    if (now.trust.approval == run->tool->inspection.trust.approval) {
        return true;
    }
    const Refusal refusal = {.reason = "tool_changed",
                             .explanation = "the tool changed or lost its approval while the "
                                            "request waited"};
    Record *record = run->record;
    record->outcome = OUTCOME_DENIED;
    record->decision = DECISION_DENY;
    record->message = explain(run->arena, &refusal);
    record->explanation = record->message;
    return claim_finish(run->claim, NULL, error);
}

RunResult run_tool_execute(Run *run, const RunSpec *usual, const RunHooks *hooks, Error *error)
{
    Arena *arena = run->arena;
    const Declaration *declaration = &run->tool->inspection.declaration;
    Host host = *usual->places->host;
    Places places = *usual->places;
    RunSpec spec = *usual;
    Scratch scratch = {0};
    if (!scratch_open(arena, &host, &scratch, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    /* Below the scratch directory, whose own entries mean something to the sweep. */
    spec.session_tmp = path_join(arena, scratch.path, "tmp");
    spec.workspace_cache = NULL;
    const char *tmp = places.private_tmp ? "/tmp" : spec.session_tmp;
    host.cwd = declaration->manifest.preset.temporary ? tmp : places.workspace.root;
    places.host = &host;
    spec.places = &places;
    if (spec.capabilities->environment != ENVIRONMENT_NONE) {
        environment_set(arena, &spec.environment, "TMPDIR", tmp);
    }
    spec.argv = (Strings){0};
    strings_extend(arena, &spec.argv, &usual->argv);
    spec.argv.items[0] = declaration->pins.items[0].argument; /* the very file that was hashed */

    RunResult result = {.end = RUN_FAILED};
    if (directory_make(arena, spec.session_tmp, error)) {
        result = run_explained(run, &spec, hooks, error);
    }
    scratch_close(arena, &scratch, false, &result.notes);
    return result;
}

void run_tool_count(Run *run)
{
    Record *record = run->record;
    Trust seen = run->tool->inspection.trust;
    seen.approved_pins = run->tool->inspection.declaration.pins;
    Error error;
    if (record->outcome == OUTCOME_SUCCESS && record->exit_code == 0 &&
        !trust_count_success(run->store, &seen, run->judge->engine->config.trial_runs, &error)) {
        strings_push(run->arena, &record->notes,
                     str_format(run->arena, "its success was not counted: %s", error.message));
    }
}

bool run_tool_fixes_network(const Run *run)
{
    return strings_contain(&run->tool->inspection.declaration.manifest.preset.immutable, "network");
}
