/* Which backend a request gets. Candidates are taken on trust until one is tried, because the usual
 * run can do the trying itself and so pays for no probe. */
#pragma once

#include "engine/pipeline/engine.h"

typedef struct {
    const Engine *engine;
    Arena *arena;
    const Backend *configured; /* NULL for auto */
    const Backend *wanted;     /* the request's choice, else the configured one */
    const Backend *backend;    /* the present candidate, or NULL when none is left */
    bool confirmed;
    Strings failures;
} Selection;

/* Looks a name up. "auto" gives NULL. */
bool selection_find(const Engine *engine, const char *name, const Backend **backend, Error *error)
    MUST_CHECK;

/* `requested` is a name, or NULL for the configured one. */
bool selection_start(const Engine *engine, Arena *arena, const char *requested,
                     Selection *selection, Error *error) MUST_CHECK;

/* Notes that the candidate does not work here, and moves to the next. */
void selection_reject(Selection *selection, const char *why);

/* Tries candidates until one works or none is left. True when that kept the present one. */
bool selection_confirm(Selection *selection);

/* True when the request chose a weaker backend than it would have got. */
bool selection_is_weaker(const Selection *selection);

/* Why there is no backend. */
const char *selection_failure(const Selection *selection);

/* The backend without isolation, or NULL if the registry has none. */
const Backend *selection_unconfined(const Selection *selection);
