/* Which backend a request gets. Candidates are taken on trust until one is tried, because the usual
 * run can do the trying itself and so pays for no probe. */
#pragma once

#include "engine/sandbox/backend.h"

/* What the config and the request say. NULL is `auto`. */
typedef struct {
    const Registry *registry;
    const Host *host;
    const Backend *configured;
    const Backend *requested;
} BackendChoice;

typedef struct {
    const Backend *backend;
    const char *failure; /* NULL when it works here */
} Probe;

/* The backends that have been tried for one request. */
typedef VECTOR(Probe) Probes;

typedef struct {
    const BackendChoice *choice;
    const Backend *ruled;   /* what a rule names for the line, or NULL */
    const Backend *wanted;  /* the request's choice, else the rule's, else the configured one */
    const Backend *backend; /* the first candidate that has not failed, or NULL */
    Strings failures;       /* of those before it */
} Selection;

/* Looks a name up. "auto" gives NULL. */
bool backend_find(Arena *arena, const Registry *registry, const char *name, const Backend **backend,
                  Error *error) MUST_CHECK;

/* Fails when the rule names a backend, and there is no such one. */
bool backend_check_rule(Arena *arena, const Registry *registry, const Rule *rule, Error *error)
    MUST_CHECK;

/* The backend without isolation, or NULL if the registry has none. */
const Backend *backend_unconfined(const Registry *registry);

/* Whether it works on a copy of the workspace, always or as it is set up here. */
bool backend_is_remote(Arena *arena, const Host *host, const Backend *backend);

/* `requested` may be NULL. */
bool backend_choice_read(Arena *arena, const Registry *registry, const Host *host,
                         const char *configured, const char *requested, BackendChoice *choice,
                         Error *error) MUST_CHECK;

/* True when the wanted backend is remote, or weaker than the configured one. `ruled` may be NULL.
 */
bool backend_is_unusual(Arena *arena, const BackendChoice *choice, const Backend *ruled);

/* Tries nothing. `ruled` may be NULL. */
Selection selection_make(Arena *arena, const BackendChoice *choice, const Backend *ruled,
                         const Probes *probes);

/* Why there is no backend. */
const char *selection_failure(Arena *arena, const Selection *selection);

void probes_note_failure(Arena *arena, Probes *probes, const Backend *backend, const char *why);

/* Tries the selected backend, once. False when that fails, so that there is another selection. */
bool probes_try(Arena *arena, Probes *probes, const Selection *selection);

/* Tries candidates until one works or none is left. */
Selection probes_find_usable(Arena *arena, Probes *probes, const BackendChoice *choice);

/* The same, unless the first has this name: one that was approved may have come after another that
 * does not work here. */
void probes_find_named(Arena *arena, Probes *probes, const BackendChoice *choice, const char *name);
