#include "engine/pipeline/subjects/tool.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/environment.h"
#include "engine/tools/arguments.h"

#include <inttypes.h>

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

static const ToolRun *refuse(Arena *arena, ToolRun *tool, const ToolCall *call, Refusal refusal)
{
    tool->argv = STRINGS(arena, call->name);
    strings_extend(arena, &tool->argv, &call->parameters);
    tool->refusal_code = refusal.reason;
    tool->refusal =
        str_format(arena, "%s: %s%s", refusal.reason, refusal.explanation,
                   refusal.demotes ? "; the tool is a draft again, for the owner to review" : "");
    return tool;
}

static bool demote_for_parameters(Store *store, ToolRun *tool, const Resolved *resolved,
                                  Error *error)
{
    const Refusal *refusal = &resolved->refusal;
    const Demotion why = {refusal->reason, refusal->explanation, refusal->requested,
                          resolved->scope, 0};
    return !refusal->demotes ||
           trust_demote(store, &tool->inspection.trust, &why, ANSWERED_BY_POLICY, error);
}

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

static void declare(Arena *arena, const Places *places, const Resolved *resolved, ToolRun *tool)
{
    const Trust *trust = &tool->inspection.trust;
    const Pins *pins = &tool->inspection.declaration.pins;
    const int64_t needed = places->config->trial_runs;
    tool->declared =
        (DeclaredRun){.capabilities = resolved->capabilities, .escape = resolved->escape};
    CapSet *access = &tool->declared.capabilities.access;
    capset_add_all(arena, &tool->access, access);
    tool->mode = mode_for(places, access);
    for (size_t i = 0; i < pins->count; i++) {
        if (pins->items[i].runs &&
            places_classify(places, pins->items[i].path, false) != PLACE_AMBIENT) {
            capset_add(arena, access, CAP_READ, pins->items[i].path);
        }
    }
    if (trust->successes < needed) {
        tool->declared.trial =
            str_format(arena, "the tool %s is on trial, with %" PRId64 " of %" PRId64 " successes",
                       trust->name, trust->successes, needed);
    }
}

const ToolRun *tool_resolve(Engine *engine, Arena *arena, const Places *places,
                            const ToolCall *call, Error *error)
{
    ToolRun *tool = ARENA_NEW(arena, ToolRun);
    const Declaration *declaration = &tool->inspection.declaration;
    Store *store = NULL;
    if (!engine_store_if_made(engine, arena, &store, error) ||
        !inspect_tool(store, arena, places->config, call->name, places, &tool->inspection, error)) {
        return NULL;
    }
    if (!tool->inspection.trust.approval) {
        return refuse(arena, tool, call, refusal_of_draft(arena, &tool->inspection));
    }
    Resolved resolved;
    if (!bindings_resolve(arena, places, &declaration->manifest, &call->parameters, &resolved,
                          error)) {
        return NULL;
    }
    if (resolved.refusal.reason) {
        return demote_for_parameters(store, tool, &resolved, error)
                   ? refuse(arena, tool, call, resolved.refusal)
                   : NULL;
    }
    declare(arena, places, &resolved, tool);
    resolved.capabilities = tool->declared.capabilities;
    return arguments_fill(arena, places, declaration, &resolved, &tool->argv, error) ? tool : NULL;
}

bool tool_check_again(Engine *engine, Arena *arena, const Places *places, const ToolRun *tool,
                      bool *changed, Error *error)
{
    const Trust *then = &tool->inspection.trust;
    Inspection now;
    if (!inspect_tool(engine->store, arena, places->config, then->name, places, &now, error)) {
        return false;
    }
    *changed = now.trust.approval != then->approval;
    return true;
}

bool tool_isolate(Arena *arena, const ToolRun *tool, Scratch *scratch, RunSpec *spec, Error *error)
{
    const Declaration *declaration = &tool->inspection.declaration;
    Host *host = ARENA_NEW(arena, Host);
    Places *places = ARENA_NEW(arena, Places);
    *host = *spec->places->host;
    *places = *spec->places;
    if (!scratch_open(arena, host, scratch, error)) {
        return false;
    }
    /* Below the scratch directory, whose own entries mean something to the sweep. */
    spec->session_tmp = path_join(arena, scratch->path, "tmp");
    spec->workspace_cache = NULL;
    const char *tmp = places->private_tmp ? "/tmp" : spec->session_tmp;
    host->cwd = declaration->manifest.preset.temporary ? tmp : places->workspace.root;
    places->host = host;
    spec->places = places;
    if (spec->capabilities->environment != ENVIRONMENT_NONE) {
        environment_set(arena, &spec->environment, "TMPDIR", tmp);
    }
    spec->argv = (Strings){0};
    strings_extend(arena, &spec->argv, &tool->argv);
    spec->argv.items[0] = declaration->pins.items[0].argument; /* the very file that was hashed */
    return directory_make(arena, spec->session_tmp, error);
}

void tool_count_success(Engine *engine, Arena *arena, const ToolRun *tool, RunResult *result)
{
    Trust seen = tool->inspection.trust;
    seen.approved_pins = tool->inspection.declaration.pins;
    Error error;
    if (result->end == RUN_EXITED && result->exit_code == 0 &&
        !trust_count_success(engine->store, &seen, engine->config.trial_runs, &error)) {
        strings_pushf(arena, &result->notes, "its success was not counted: %s", error.message);
    }
}

bool tool_fixes_network(const ToolRun *tool)
{
    return strings_contain(&tool->inspection.declaration.manifest.preset.immutable, "network");
}
