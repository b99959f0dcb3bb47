#include "engine/pipeline/selection.h"

#include <strings.h>

bool selection_find(const Engine *engine, const char *name, const Backend **backend, Error *error)
{
    *backend = NULL;
    if (strcasecmp(name, AUTOMATIC_BACKEND) == 0) {
        return true;
    }
    Text names = text_new(engine->arena);
    for (size_t i = 0; i < engine->registry->count; i++) {
        const Backend *candidate = engine->registry->backends[i];
        if (strcasecmp(candidate->name, name) == 0) {
            *backend = candidate;
            return true;
        }
        text_addf(&names, "%s, ", candidate->name);
    }
    return error_set(error, "backend: expected one of %s%s, found '%s'", text_string(&names),
                     AUTOMATIC_BACKEND, name);
}

bool selection_check_rule(const Engine *engine, const Rule *rule, Error *error)
{
    const Backend *backend = NULL;
    return !rule->backend ||
           (selection_find(engine, rule->backend, &backend, error) &&
            (backend ||
             error_set(error, "backend: a rule names one backend, not '%s'", rule->backend)));
}

/* The first backend that `auto` may take, after `previous` if that is not NULL. */
static const Backend *next_automatic(const Registry *registry, const Backend *previous)
{
    bool passed = previous == NULL;
    for (size_t i = 0; i < registry->count; i++) {
        const Backend *backend = registry->backends[i];
        if (passed && backend->automatic && !backend->remote) {
            return backend;
        }
        passed = passed || backend == previous;
    }
    return NULL;
}

static void take_first(Selection *selection)
{
    selection->backend =
        selection->wanted ? selection->wanted : next_automatic(selection->engine->registry, NULL);
}

bool selection_start(const Engine *engine, Arena *arena, const char *requested,
                     Selection *selection, Error *error)
{
    *selection = (Selection){.engine = engine, .arena = arena};
    if (!selection_find(engine, engine->config.backend, &selection->configured, error) ||
        (requested && !selection_find(engine, requested, &selection->requested, error))) {
        return false;
    }
    /* `--backend auto` must not be a way around the configured one. */
    selection->wanted = selection->requested ? selection->requested : selection->configured;
    take_first(selection);
    return true;
}

Selection selection_for_rule(const Selection *unruled, const Backend *ruled)
{
    Selection selection = *unruled;
    selection.ruled = ruled;
    if (!selection.requested) {
        selection.wanted = ruled;
        selection.backend = ruled;
        selection.confirmed = false;
        selection.failures = (Strings){0};
    }
    return selection;
}

void selection_reject(Selection *selection, const char *why)
{
    strings_push(selection->arena, &selection->failures,
                 str_format(selection->arena, "%s: %s", selection->backend->name, why));
    selection->confirmed = false;
    selection->backend =
        selection->wanted ? NULL : next_automatic(selection->engine->registry, selection->backend);
}

bool selection_confirm(Selection *selection)
{
    const Backend *before = selection->backend;
    while (selection->backend && !selection->confirmed) {
        Error why;
        selection->confirmed =
            selection->backend->available(selection->arena, &selection->engine->host, &why);
        if (!selection->confirmed) {
            selection_reject(selection, why.message);
        }
    }
    return selection->backend == before;
}

bool selection_is_remote(const Selection *selection, const Backend *backend)
{
    return backend->remote || (backend->is_remote_here &&
                               backend->is_remote_here(selection->arena, &selection->engine->host));
}

bool selection_is_beyond_usual(const Selection *selection)
{
    if (selection->wanted == selection->configured) {
        return false;
    }
    if (selection_is_remote(selection, selection->wanted)) {
        return true;
    }
    Selection usual = {
        .engine = selection->engine, .arena = selection->arena, .wanted = selection->configured};
    take_first(&usual);
    if (!usual.wanted && usual.backend && usual.backend->strength > selection->wanted->strength) {
        selection_confirm(&usual);
    }
    return selection->wanted->strength < (usual.backend ? usual.backend->strength : 1);
}

const char *selection_failure(const Selection *selection)
{
    return str_format(selection->arena, "no sandbox is available (%s)",
                      strings_join(selection->arena, &selection->failures, "; "));
}

const Backend *selection_unconfined(const Selection *selection)
{
    const Registry *registry = selection->engine->registry;
    for (size_t i = 0; i < registry->count; i++) {
        if (registry->backends[i]->strength == 0) {
            return registry->backends[i];
        }
    }
    return NULL;
}
