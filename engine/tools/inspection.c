#include "engine/tools/inspection.h"

#include "engine/store/database.h"

ToolOrigin inspect_origin(const Places *places, const char *manifest_path)
{
    const char *search_path = environment_get(&places->host->environment, "PATH");
    return (ToolOrigin){manifest_path, search_path ? search_path : "/usr/local/bin:/usr/bin:/bin",
                        places->workspace.root};
}

static bool find_trust(Store *store, Arena *arena, const char *name, Trust *trust, Error *error)
{
    if (store && !trust_get(store, arena, name, trust, error)) {
        return false;
    }
    return trust->name || error_set(error, "there is no tool '%s'; see 'bailiff tool list'", name);
}

static const Places *stored_places(Arena *arena, const Host *host, const Config *config,
                                   const char *root)
{
    Workspace workspace;
    Error gone;
    if (!workspace_find(arena, host, root, &workspace, &gone)) {
        workspace = (Workspace){.root = root, .owner = root};
    }
    return places_new(arena, host, &workspace, config, NULL);
}

static const char *find_problem(Arena *arena, const Places *places, Inspection *inspection)
{
    const Trust *trust = &inspection->trust;
    Error why;
    if (!declaration_load(arena, places, trust->origin.manifest_path, trust->origin.search_path,
                          &trust->approved_pins, &inspection->declaration, &why)) {
        return str_copy(arena, why.message);
    }
    const char *name = inspection->declaration.manifest.name;
    return str_equal(name, trust->name) ? NULL
                                        : str_format(arena, "%s now declares the tool %s",
                                                     trust->origin.manifest_path, name);
}

static const char *explain_change(Arena *arena, const Inspection *inspection)
{
    static const char *const FILES[] = {"manifest", "program", "script", NULL};
    if (inspection->problem) {
        return inspection->problem;
    }
    const ToolLines diff =
        declaration_diff(arena, &inspection->trust.approved_lines, &inspection->declaration.all);
    Strings changed = {0};
    for (size_t i = 0; i < diff.count; i++) {
        if (str_index(FILES, diff.items[i].kind) >= 0) {
            strings_push_unique(arena, &changed, diff.items[i].kind);
        }
    }
    const char *otherwise = diff.count ? "preset" : "program";
    return str_format(arena, "its %s changed after it was approved",
                      changed.count ? strings_join(arena, &changed, " and ") : otherwise);
}

bool inspect_tool(Store *store, Arena *arena, const Config *config, const char *name,
                  const Places *run_places, Inspection *inspection, Error *error)
{
    *inspection = (Inspection){0};
    Trust *trust = &inspection->trust;
    if (!find_trust(store, arena, name, trust, error)) {
        return false;
    }
    if (run_places) {
        trust->origin = inspect_origin(run_places, trust->origin.manifest_path);
    }
    const Places *places = run_places
                               ? run_places
                               : stored_places(arena, store->host, config, trust->origin.workspace);
    inspection->problem = find_problem(arena, places, inspection);
    if (!trust->approval || (!inspection->problem &&
                             str_equal(inspection->declaration.version, trust->approved_version))) {
        return true;
    }
    const Demotion why = {.reason = "tool_changed",
                          .explanation = explain_change(arena, inspection)};
    inspection->demoted = true;
    if (!trust_demote(store, trust, &why, ANSWERED_BY_POLICY, error) ||
        !find_trust(store, arena, name, trust, error)) {
        return false;
    }
    /* Another process may have approved some other version meanwhile. */
    trust->approval = 0;
    trust->demotion = trust->demotion.reason ? trust->demotion : why;
    return true;
}
