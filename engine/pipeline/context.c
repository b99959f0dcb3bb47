#include "engine/pipeline/context.h"

#include "engine/approval/session_paths.h"
#include "engine/base/clock.h"
#include "engine/session/agent_tmp.h"
#include "engine/session/requester.h"
#include "engine/session/workspace_pin.h"

static bool find_workspace(Engine *engine, Arena *arena, const Request *request,
                           const char *session, Workspace *workspace, Error *error)
{
    const Host *host = &engine->host;
    const char *chosen = request->workspace;
    if (request->origin == ORIGIN_OWNER) {
        return workspace_find(arena, host, chosen, workspace, error);
    }
    if (!workspace_pin_is_fresh(arena, host, session)) {
        Store *store = engine_store(engine, error);
        if (!store || !workspace_pin_renew(store, arena, host, session, chosen, error)) {
            return false;
        }
    }
    return workspace_pin_read(arena, host, session, workspace, error);
}

bool context_find_workspace(Engine *engine, Arena *arena, const Request *request,
                            Workspace *workspace, Error *error)
{
    const char *session = requester_session(arena, &engine->host, request->session);
    return find_workspace(engine, arena, request, session, workspace, error);
}

/* An agent's command that starts in one of its linked worktrees works there. */
static Places *follow_into_worktree(const Context *context, Arena *arena, Places *pinned)
{
    const Subject *subject = &context->request->subject;
    const bool has_command = subject->command.line || subject->command.argv.count;
    Places *inner = subject->kind == SUBJECT_COMMAND && has_command
                        ? places_of_agent_worktree(arena, pinned, pinned->host->cwd)
                        : NULL;
    if (!inner) {
        return pinned;
    }
    strings_extend(arena, &inner->denied, &pinned->denied); /* it stays denied */
    strings_extend(arena, &inner->unwritable, &pinned->unwritable);
    places_add_rules(arena, inner, &context->request->agent_rules);
    return inner;
}

static Places *find_places(const Context *context, Arena *arena, const Workspace *workspace)
{
    const Request *request = context->request;
    Host *host = ARENA_NEW(arena, Host);
    *host = *context->host;
    if (request->subject.kind == SUBJECT_FILE_ACCESS) {
        /* No program starts in the requester's directory, so that need not be readable. */
        host->cwd = workspace->root;
    }
    Places *places =
        places_new(arena, host, workspace, &context->engine->config, context->workspace_config);
    places_add_rules(arena, places, &request->agent_rules);
    if (request->origin == ORIGIN_AGENT) {
        places = follow_into_worktree(context, arena, places);
        places->shared_tmp = agent_tmp_collect(arena, host, context->session, &context->requested);
    }
    if (request->subject.kind == SUBJECT_TOOL) {
        places->allowed = (Strings){0}; /* a tool reads what it declares, not paths.allow too */
    }
    return places;
}

static bool writes_fit_mode(const Context *context, Error *error)
{
    const Mode *mode = context->mode;
    for (size_t i = 0; mode && *mode == MODE_READ_ONLY && i < context->requested.count; i++) {
        const Capability *need = &context->requested.items[i];
        if (need->kind == CAP_WRITE &&
            places_classify(context->analyser.places, need->value, true) == PLACE_WORKSPACE) {
            return error_set(error,
                             "cannot write %s: the mode read-only keeps the whole workspace "
                             "unwritten; use workspace-write",
                             need->value);
        }
    }
    return true;
}

static bool resolve_tool(Context *context, Arena *arena, Error *error)
{
    const ToolRun *tool = tool_resolve(context->engine, arena, context->analyser.places,
                                       &context->request->subject.tool, error);
    if (!tool) {
        return false;
    }
    context->tool = tool;
    context->command = (CommandText){.argv = tool->argv};
    context->mode = &tool->mode;
    capset_add_all(arena, &context->requested, &tool->access);
    return true;
}

const Context *context_open(Engine *engine, Arena *arena, const Request *request, Error *error)
{
    Context *context = ARENA_NEW(arena, Context);
    Config *workspace_config = ARENA_NEW(arena, Config);
    Host *host = ARENA_NEW(arena, Host);
    *host = engine->host;
    *context = (Context){.engine = engine,
                         .request = request,
                         .host = host,
                         .session = requester_session(arena, host, request->session),
                         .began_ms = clock_steady_ms(),
                         .workspace_config = workspace_config,
                         .command = request->subject.command,
                         .mode = request->mode};
    Workspace workspace;
    if (!find_workspace(engine, arena, request, context->session, &workspace, error)) {
        return NULL;
    }
    host->workspace = workspace.root;
    if (!config_load_workspace(arena, workspace.root, workspace_config, error) ||
        !request_resolve(arena, host, &workspace, request, &context->requested, error) ||
        !backend_choice_read(arena, engine->registry, host, engine->config.backend,
                             request->backend, &context->backends, error)) {
        return NULL;
    }
    context->names_unusual_backend = backend_is_unusual(arena, &context->backends, NULL);
    const Places *places = find_places(context, arena, &workspace);
    context->analyser = (Analyser){catalogue_open(arena, host, error), places, &engine->config,
                                   workspace_cache_directory(arena, host, places->workspace.owner)};
    const bool opened =
        context->analyser.catalogue && writes_fit_mode(context, error) &&
        (request->subject.kind != SUBJECT_TOOL || resolve_tool(context, arena, error));
    return opened ? context : NULL;
}

const Context *context_for_command(Arena *arena, const Context *context, const CommandText *command)
{
    Context *other = ARENA_NEW(arena, Context);
    *other = *context;
    other->command = *command;
    return other;
}
