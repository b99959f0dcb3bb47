/* One call into the library. Each has its own memory, config and connection to the store, so a
 * handle holds nothing that could grow or go stale, and a callback may make calls of its own. */
#pragma once

#include "engine/include/bailiff.h"
#include "engine/pipeline/engine.h"
#include "library/thread_state.h"

typedef struct {
    Bailiff *bailiff;
    Arena *arena;
    Engine *engine; /* NULL until call_open_engine() */
    ThreadState thread_state;
    Arena *reports; /* a root of its own, which passes to the caller with `report` */
    BailiffReport *report;
} Call;

typedef bool (*CallTask)(Call *call, const void *arguments, Error *error);

/* Runs `task` under a guard, and leaves its error in the handle. Unless `report` is NULL, it gets
 * the task's report, or NULL on failure. */
bool call_make(Bailiff *bailiff, CallTask task, const void *arguments, BailiffReport **report);

/* `cwd` NULL is the process's. */
bool call_open_engine(Call *call, const char *cwd, Error *error) MUST_CHECK;
