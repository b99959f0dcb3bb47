#include "tui/agent/mcp/declared.h"

#include "engine/admin/tools.h"
#include "engine/approval/watch.h"
#include "engine/base/file.h"
#include "engine/manifest/parameters.h"
#include "tui/agent/mcp/schema.h"
#include "tui/agent/mcp/wire.h"

#include <inttypes.h>
#include <string.h>

/* No built-in tool's name starts with it. */
static const char PREFIX[] = "tool_";

static const McpArgument *arguments_of(Arena *arena, const Manifest *manifest)
{
    static const char *const NOUNS[] = {
        [VALIDATION_FILE] = "a file",
        [VALIDATION_DIRECTORY] = "a directory",
        [VALIDATION_PATH] = "a file or directory",
    };
    const Strings names = manifest_names(arena, manifest);
    McpArgument *arguments = arena_array(arena, names.count + 1, sizeof *arguments);
    for (size_t i = 0; i < names.count; i++) {
        const Binding *binding = manifest_binding(manifest, names.items[i]);
        arguments[i] = (McpArgument){names.items[i], ARGUMENT_STRING, true, "A plain value"};
        if (binding) {
            arguments[i].type = binding->is_list ? ARGUMENT_STRINGS : ARGUMENT_STRING;
            arguments[i].description = str_format(
                arena, "%s path of %s to %s, within %s", binding->is_list ? "Each is the" : "The",
                NOUNS[binding->validation], CAP_KIND_NAMES[binding->kind],
                strings_join(arena, &manifest->scope, " or "));
        }
    }
    return arguments;
}

bool mcp_declared_describe(Arena *arena, const McpSettings *settings, json_t *tools, Error *error)
{
    const Host *host = &settings->host;
    Engine *engine = engine_open(arena, &host->environment, host->cwd, settings->registry, error);
    Tools all = {0};
    const bool listed = engine && tools_list(engine, arena, &all, error);
    engine_close(engine);
    for (size_t i = 0; i < all.count; i++) {
        const Tool *tool = &all.items[i];
        if (tool->stage != STAGE_DRAFT && !tool->problem) {
            json_push(arena, tools,
                      mcp_describe_tool(arena, str_format(arena, "%s%s", PREFIX, tool->name),
                                        tool->description, arguments_of(arena, &tool->manifest)));
        }
    }
    return listed;
}

static bool add_parameter(McpCall *call, const char *name, const json_t *value)
{
    Arena *arena = call->arena;
    const char *text = mcp_plain_string(value) ? json_as_string(arena, value) : NULL;
    if (json_is_number(value) || json_is_boolean(value)) {
        text = json_line(arena, value);
    }
    if (!text || strchr(name, '=')) {
        return error_set(&call->error,
                         "the argument '%.100s' must have a plain name, and a string without NUL "
                         "characters as each value",
                         name);
    }
    strings_push(arena, &call->request.subject.tool.parameters,
                 str_format(arena, "%s=%s", name, text));
    return true;
}

/* Undeclared ones too: the pipeline refuses those, and tells the owner. */
static bool read_parameters(McpCall *call)
{
    json_t *given = call->arguments;
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at)) {
        const json_t *value = json_object_iter_value(at);
        const size_t count = json_is_array(value) ? json_array_size(value) : 1;
        for (size_t i = 0; i < count; i++) {
            if (!add_parameter(call, json_object_iter_key(at),
                               json_is_array(value) ? json_array_get(value, i) : value)) {
                return false;
            }
        }
    }
    return true;
}

json_t *mcp_declared_call(McpCall *call, const char *name)
{
    if (!str_starts_with(name, PREFIX)) {
        return NULL;
    }
    Store *store = mcp_call_open(call, NULL) ? engine_store(call->engine, &call->error) : NULL;
    Trust trust;
    if (!store || !trust_get(store, call->arena, name + strlen(PREFIX), &trust, &call->error)) {
        return mcp_call_failure(call);
    }
    if (!trust.name) {
        return NULL;
    }
    call->request.subject.kind = SUBJECT_TOOL;
    call->request.subject.tool.name = trust.name;
    if (!read_parameters(call)) {
        return mcp_call_failure(call);
    }
    mcp_call_run(call);
    return mcp_call_result(call);
}

static const char *state_of(Arena *arena, Store *store)
{
    Text state = text_new(arena);
    Trusts all = {0};
    Error unreadable; /* then no tool can be listed either */
    if (!store || !trust_list(store, arena, &all, &unreadable)) {
        return "";
    }
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].approval) {
            text_addf(&state, "%" PRId64 " ", all.items[i].approval);
        }
    }
    return text_string(&state);
}

const char *mcp_declared_state(Arena *arena, const Host *host)
{
    Error unusable;
    Store *store = store_exists(arena, host) ? store_open(arena, host, &unusable) : NULL;
    const char *state = state_of(arena, store);
    store_close(store);
    return state;
}

void mcp_declared_watch(Arena *arena, const Host *host, const char *known, int reports)
{
    static const char CHANGED[] = "{}\n";
    Error error; /* the list is right whenever it is asked for, so the client loses only the hint */
    Store *store = store_open(arena, host, &error);
    Watch *watch = store ? watch_open(store, arena, &error) : NULL;
    WatchEvents events;
    for (bool working = watch != NULL; working;) {
        AUTO_ARENA Arena *scratch = arena_child(arena);
        const char *state = state_of(scratch, store);
        if (!str_equal(state, known)) {
            known = str_copy(arena, state);
            working = fd_write_all(reports, CHANGED, strlen(CHANGED));
        }
        working = working && watch_wait(watch, -1, -1, NULL, &events, &error);
    }
    watch_close(watch);
    store_close(store);
}
