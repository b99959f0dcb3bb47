#include "engine/pipeline/plan/selection.h"

#include <strings.h>

bool backend_find(Arena *arena, const Registry *registry, const char *name, const Backend **backend,
                  Error *error)
{
    *backend = NULL;
    if (strcasecmp(name, AUTOMATIC_BACKEND) == 0) {
        return true;
    }
    Text names = text_new(arena);
    for (size_t i = 0; i < registry->count; i++) {
        const Backend *candidate = registry->backends[i];
        if (strcasecmp(candidate->name, name) == 0) {
            *backend = candidate;
            return true;
        }
        text_addf(&names, "%s, ", candidate->name);
    }
    return error_set(error, "backend: expected one of %s%s, found '%s'", text_string(&names),
                     AUTOMATIC_BACKEND, name);
}

bool backend_check_rule(Arena *arena, const Registry *registry, const Rule *rule, Error *error)
{
    const Backend *backend = NULL;
    return !rule->backend ||
           (backend_find(arena, registry, rule->backend, &backend, error) &&
            (backend ||
             error_set(error, "backend: a rule names one backend, not '%s'", rule->backend)));
}

const Backend *backend_unconfined(const Registry *registry)
{
    for (size_t i = 0; i < registry->count; i++) {
        if (registry->backends[i]->strength == 0) {
            return registry->backends[i];
        }
    }
    return NULL;
}

bool backend_is_remote(Arena *arena, const Host *host, const Backend *backend)
{
    return backend->remote || (backend->is_remote_here && backend->is_remote_here(arena, host));
}

bool backend_choice_read(Arena *arena, const Registry *registry, const Host *host,
                         const char *configured, const char *requested, BackendChoice *choice,
                         Error *error)
{
    *choice = (BackendChoice){.registry = registry, .host = host};
    return backend_find(arena, registry, configured, &choice->configured, error) &&
           (!requested || backend_find(arena, registry, requested, &choice->requested, error));
}

static const Probe *find_probe(const Probes *probes, const Backend *backend)
{
    for (size_t i = 0; i < probes->count; i++) {
        if (probes->items[i].backend == backend) {
            return &probes->items[i];
        }
    }
    return NULL;
}

Selection selection_make(Arena *arena, const BackendChoice *choice, const Backend *ruled,
                         const Probes *probes)
{
    /* `--backend auto` must not be a way around the configured one. */
    const Backend *owners = ruled ? ruled : choice->configured;
    Selection selection = {
        .choice = choice, .ruled = ruled, .wanted = choice->requested ? choice->requested : owners};
    for (size_t i = 0; i < choice->registry->count && !selection.backend; i++) {
        const Backend *backend = choice->registry->backends[i];
        const Probe *probe = find_probe(probes, backend);
        if (selection.wanted ? backend != selection.wanted
                             : !backend->automatic || backend->remote) {
            continue;
        }
        if (probe && probe->failure) {
            strings_push(arena, &selection.failures, probe->failure);
        } else {
            selection.backend = backend;
        }
    }
    return selection;
}

const char *selection_failure(Arena *arena, const Selection *selection)
{
    return str_format(arena, "no sandbox is available (%s)",
                      strings_join(arena, &selection->failures, "; "));
}

void probes_note_failure(Arena *arena, Probes *probes, const Backend *backend, const char *why)
{
    const Probe failed = {backend, str_format(arena, "%s: %s", backend->name, why)};
    const Probe *earlier = find_probe(probes, backend);
    if (earlier) {
        probes->items[earlier - probes->items] = failed;
    } else {
        VECTOR_PUSH(arena, probes, failed);
    }
}

bool probes_try(Arena *arena, Probes *probes, const Selection *selection)
{
    const Backend *backend = selection->backend;
    Error why;
    if (!backend || find_probe(probes, backend)) {
        return true;
    }
    if (!backend->available(arena, selection->choice->host, &why)) {
        probes_note_failure(arena, probes, backend, why.message);
        return false;
    }
    VECTOR_PUSH(arena, probes, (Probe){.backend = backend});
    return true;
}

Selection probes_find_usable(Arena *arena, Probes *probes, const BackendChoice *choice)
{
    for (;;) {
        const Selection selection = selection_make(arena, choice, NULL, probes);
        if (probes_try(arena, probes, &selection)) {
            return selection;
        }
    }
}

void probes_find_named(Arena *arena, Probes *probes, const BackendChoice *choice, const char *name)
{
    const Backend *first = selection_make(arena, choice, NULL, probes).backend;
    if (first && !str_equal(first->name, name)) {
        probes_find_usable(arena, probes, choice);
    }
}

bool backend_is_unusual(Arena *arena, const BackendChoice *choice, const Backend *ruled)
{
    Probes probes = {0};
    const Backend *wanted = selection_make(arena, choice, ruled, &probes).wanted;
    if (wanted == choice->configured) {
        return false;
    }
    if (backend_is_remote(arena, choice->host, wanted)) {
        return true;
    }
    const BackendChoice owners = {choice->registry, choice->host, choice->configured, NULL};
    const Backend *usual = selection_make(arena, &owners, NULL, &probes).backend;
    if (!choice->configured && usual && usual->strength > wanted->strength) {
        usual = probes_find_usable(arena, &probes, &owners).backend;
    }
    return wanted->strength < (usual ? usual->strength : 1);
}
