#include "engine/pipeline/engine.h"

#include "engine/approval/session_paths.h"
#include "engine/pipeline/plan/selection.h"
#include "engine/preview/apply_undo.h"
#include "engine/sandbox/scratch.h"

static bool check_backend_names(const Engine *engine, Error *error)
{
    const Rules *rules = &engine->config.rules;
    for (size_t i = 0; i < rules->count; i++) {
        if (!backend_check_rule(engine->arena, engine->registry, &rules->items[i], error)) {
            return doc_fail(doc_field(rules->items[i].origin, "backend"), error, "%s",
                            error->message);
        }
    }
    const Backend *backend = NULL;
    return backend_find(engine->arena, engine->registry, engine->config.backend, &backend, error) ||
           doc_fail(engine->config.backend_setting, error, "%s", error->message);
}

static bool adopt_backend_settings(Engine *engine, Error *error)
{
    const DocNode *section = engine->config.backends;
    if (!section) {
        return true;
    }
    Strings names = {0};
    for (size_t i = 0; i < engine->registry->count; i++) {
        strings_push(engine->arena, &names, engine->registry->backends[i]->name);
    }
    strings_push(engine->arena, &names, NULL);
    if (!doc_expect_fields(section, names.items, error)) {
        return false;
    }
    for (size_t i = 0; i < engine->registry->count; i++) {
        const Backend *backend = engine->registry->backends[i];
        if (!backend_settings_check(engine->arena, doc_field(section, backend->name),
                                    backend->settings, error)) {
            return false;
        }
    }
    engine->host.backend_settings = section;
    return true;
}

Engine *engine_open(Arena *arena, const Strings *environment, const char *cwd,
                    const Registry *registry, Error *error)
{
    Engine *engine = ARENA_NEW(arena, Engine);
    engine->arena = arena;
    engine->registry = registry;
    const bool opened = host_describe(arena, environment, cwd, &engine->host, error) &&
                        config_load(arena, &engine->host, &engine->config, error) &&
                        check_backend_names(engine, error) && adopt_backend_settings(engine, error);
    return opened ? engine : NULL;
}

Store *engine_store(Engine *engine, Error *error)
{
    if (!engine->store) {
        engine->store = store_open(engine->arena, &engine->host, error);
        if (engine->store) {
            changes_recover(engine->store);
        }
        scratch_sweep(engine->arena, &engine->host);
    }
    return engine->store;
}

bool engine_store_if_made(Engine *engine, Arena *arena, Store **store, Error *error)
{
    const bool made = engine->store || store_exists(arena, &engine->host);
    *store = made ? engine_store(engine, error) : NULL;
    return !made || *store;
}

const Backend *engine_backend(Engine *engine, Error *why)
{
    Arena *arena = engine->arena;
    BackendChoice choice;
    if (!backend_choice_read(arena, engine->registry, &engine->host, engine->config.backend, NULL,
                             &choice, why)) {
        return NULL;
    }
    const Selection selection = probes_find_usable(arena, &(Probes){0}, &choice);
    if (!selection.backend) {
        error_set(why, "%s", selection_failure(arena, &selection));
    }
    return selection.backend;
}

bool engine_release_session(Engine *engine, Arena *arena, const char *session, Strings *lines,
                            Error *error)
{
    const char *tmp = session_tmp_directory(arena, &engine->host, session);
    bool released = true;
    for (size_t i = 0; i < engine->registry->count; i++) {
        const Backend *backend = engine->registry->backends[i];
        if (backend->end_session &&
            !backend->end_session(arena, &engine->host, tmp, lines, error)) {
            released = false;
        }
    }
    return released || error_prefix(error, "the session has ended, but `bailiff backend prune` "
                                           "must remove what it left");
}

void engine_close(Engine *engine)
{
    if (engine && engine->store) {
        store_close(engine->store);
        engine->store = NULL;
    }
}
