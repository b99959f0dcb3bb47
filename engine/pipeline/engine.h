/* What every front end holds: the host, the owner's settings, the backends and the store. */
#pragma once

#include "engine/risk/analysis.h"
#include "engine/sandbox/backend.h"
#include "engine/store/store.h"

typedef struct Engine Engine;

struct Engine {
    Arena *arena;
    Host host;
    Config config;
    const Registry *registry;
    Store *store; /* NULL until engine_store() */
};

/* Loads the config. Lives in `arena`; close it before that is freed. `cwd` NULL is the process's.
 */
Engine *engine_open(Arena *arena, const Strings *environment, const char *cwd,
                    const Registry *registry, Error *error) MUST_CHECK;

/* Lends the store, and opens it on first use. */
Store *engine_store(Engine *engine, Error *error) MUST_CHECK;

/* The same for a reader, which makes none: `*store` is NULL when there is none yet. */
bool engine_store_if_made(Engine *engine, Arena *arena, Store **store, Error *error) MUST_CHECK;

/* The backend that a run would get, found by trying. NULL, with the reason, when there is none. */
const Backend *engine_backend(Engine *engine, Error *why) MUST_CHECK;

/* After session_end(): has the backends destroy what they keep for it. Appends lines for the owner.
 */
bool engine_release_session(Engine *engine, Arena *arena, const char *session, Strings *lines,
                            Error *error) MUST_CHECK;

/* Accepts NULL. */
void engine_close(Engine *engine);
