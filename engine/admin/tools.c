#include "engine/admin/tools.h"

#include "engine/base/path.h"
#include "engine/tools/inspection.h"

const char *const STAGE_NAMES[] = {"draft", "trial", "verified", NULL};

static Stage stage_of(const Trust *trust, int64_t needed)
{
    if (!trust->approval) {
        return STAGE_DRAFT;
    }
    return trust->successes < needed ? STAGE_TRIAL : STAGE_VERIFIED;
}

static bool inspect(Engine *engine, Arena *arena, const char *name, Inspection *found, Error *error)
{
    Store *store = NULL;
    return engine_store_if_made(engine, arena, &store, error) &&
           inspect_tool(store, arena, &engine->config, name, NULL, found, error);
}

bool tool_get(Engine *engine, Arena *arena, const char *name, Tool *tool, Error *error)
{
    Inspection found;
    if (!inspect(engine, arena, name, &found, error)) {
        return false;
    }
    const Trust *trust = &found.trust;
    const Declaration *declaration = &found.declaration;
    *tool = (Tool){
        .name = trust->name,
        .description = found.problem ? "" : declaration->manifest.description,
        .manifest_path = trust->origin.manifest_path,
        .version = found.problem ? "" : declaration->version,
        .problem = found.problem,
        .stage = stage_of(trust, engine->config.trial_runs),
        .successes = trust->successes,
        .successes_needed = engine->config.trial_runs,
        .ever_approved = trust->approved_version != NULL,
        .demotion = trust->demotion,
    };
    tool->rejected = str_equal(trust->rejected_version, tool->version);
    if (!found.problem) {
        tool->manifest = declaration->manifest;
        tool->declaration = declaration->stated;
        tool->capabilities = declaration->capabilities;
    }
    if (!found.problem && tool->ever_approved && tool->stage == STAGE_DRAFT) {
        tool->changes = declaration_diff(arena, &trust->approved_lines, &declaration->all);
    }
    return true;
}

bool tools_list(Engine *engine, Arena *arena, Tools *tools, Error *error)
{
    Store *store = NULL;
    Trusts stored = {0};
    if (!engine_store_if_made(engine, arena, &store, error) ||
        (store && !trust_list(store, arena, &stored, error))) {
        return false;
    }
    Tool *by_name = arena_array(arena, stored.count, sizeof(Tool));
    for (size_t i = 0; i < stored.count; i++) {
        if (!tool_get(engine, arena, stored.items[i].name, &by_name[i], error)) {
            return false;
        }
    }
    for (Stage stage = STAGE_DRAFT; stage <= STAGE_VERIFIED; stage++) {
        for (size_t i = 0; i < stored.count; i++) {
            if (by_name[i].stage == stage) {
                VECTOR_PUSH(arena, tools, by_name[i]);
            }
        }
    }
    return true;
}

bool tool_add(Engine *engine, Arena *arena, const char *file, Tool *tool, Error *error)
{
    const Host *host = &engine->host;
    Workspace workspace;
    if (!workspace_find(arena, host, NULL, &workspace, error)) {
        return false;
    }
    const Places *places = places_new(arena, host, &workspace, &engine->config, NULL);
    const ToolOrigin origin =
        inspect_origin(places, path_resolve(arena, path_join(arena, host->cwd, file)));
    Declaration declaration;
    if (!declaration_load(arena, places, origin.manifest_path, origin.search_path, &(Pins){0},
                          &declaration, error)) {
        return false;
    }
    Store *store = engine_store(engine, error);
    return store && trust_add(store, declaration.manifest.name, &origin, error) &&
           tool_get(engine, arena, declaration.manifest.name, tool, error);
}

static bool inspect_as_seen(Engine *engine, Arena *arena, const char *name, const char *version,
                            Inspection *found, Error *error)
{
    return inspect(engine, arena, name, found, error) &&
           (str_equal(found->problem ? "" : found->declaration.version, version) ||
            error_set(error, "the tool %s has changed since it was shown; review it again", name));
}

bool tool_approve(Engine *engine, const char *name, const char *version, Answerer by, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(engine->arena);
    Inspection found;
    if (!inspect_as_seen(engine, scratch, name, version, &found, error)) {
        return false;
    }
    return found.problem ? error_set(error, "cannot approve %s: %s", name, found.problem)
                         : trust_approve(engine->store, &found.declaration, by, error);
}

bool tool_reject(Engine *engine, const char *name, const char *version, Answerer by, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(engine->arena);
    Inspection found;
    return inspect_as_seen(engine, scratch, name, version, &found, error) &&
           trust_reject(engine->store, name, version, by, error);
}

bool tool_revoke(Engine *engine, const char *name, Answerer by, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(engine->arena);
    Inspection found;
    if (!inspect(engine, scratch, name, &found, error)) {
        return false;
    }
    if (!found.trust.approval) {
        return found.demoted || error_set(error, "the tool %s is a draft already", name);
    }
    const Demotion why = {.reason = "revoked", .explanation = "its approval was revoked"};
    return trust_demote(engine->store, &found.trust, &why, by, error);
}
