/* Which backend a request gets. Candidates are taken on trust until one is tried, because the usual
 * run can do the trying itself and so pays for no probe. */
#pragma once

#include "engine/pipeline/engine.h"

typedef struct {
    const Engine *engine;
    Arena *arena;
    const Backend *configured; /* NULL for auto */
    const Backend *requested;  /* the request's choice, or NULL */
    const Backend *ruled;      /* what a rule names for the line, or NULL */
    const Backend *wanted;     /* the request's choice, else the rule's, else the configured one */
    const Backend *backend;    /* the present candidate, or NULL when none is left */
    bool confirmed;
    Strings failures;
} Selection;

/* Looks a name up. "auto" gives NULL. */
bool selection_find(const Engine *engine, const char *name, const Backend **backend, Error *error)
    MUST_CHECK;

/* Fails when the rule names a backend, and there is no such one. */
bool selection_check_rule(const Engine *engine, const Rule *rule, Error *error) MUST_CHECK;

/* `requested` is a name, or NULL for the configured one. */
bool selection_start(const Engine *engine, Arena *arena, const char *requested,
                     Selection *selection, Error *error) MUST_CHECK;

/* The same request's selection, for a line whose rule names this backend. */
Selection selection_for_rule(const Selection *unruled, const Backend *ruled);

/* Notes that the candidate does not work here, and moves to the next. */
void selection_reject(Selection *selection, const char *why);

/* Tries candidates until one works or none is left. True when that kept the present one. */
bool selection_confirm(Selection *selection);

/* True when the wanted backend is remote, or weaker than the configured one. */
bool selection_is_beyond_usual(const Selection *selection);

/* Why there is no backend. */
const char *selection_failure(const Selection *selection);

/* The backend without isolation, or NULL if the registry has none. */
const Backend *selection_unconfined(const Selection *selection);

/* Whether it works on a copy of the workspace, always or as it is set up here. */
bool selection_is_remote(const Selection *selection, const Backend *backend);
