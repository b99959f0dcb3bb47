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

/* The first backend that `auto` may take, after `previous` if that is not NULL. */
static const Backend *next_automatic(const Registry *registry, const Backend *previous)
{
    bool passed = previous == NULL;
    for (size_t i = 0; i < registry->count; i++) {
        if (passed && registry->backends[i]->automatic) {
            return registry->backends[i];
        }
        passed = passed || registry->backends[i] == previous;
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
        (requested && !selection_find(engine, requested, &selection->wanted, error))) {
        return false;
    }
    /* `--backend auto` must not be a way around the configured one. */
    selection->wanted = selection->wanted ? selection->wanted : selection->configured;
    take_first(selection);
    return true;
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

bool selection_is_weaker(const Selection *selection)
{
    if (selection->wanted == selection->configured) {
        return false;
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
