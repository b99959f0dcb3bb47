/* A subject that is not a command as written: a snippet, or access to a file. It is decided, asked
 * about and recorded like any other, and the subject's line is only what people are shown. */
#pragma once

#include "engine/risk/analysis.h"
#include "engine/sandbox/backend.h"

typedef struct {
    void *context;
    Analysis (*analyse)(void *context, Arena *arena, const Analyser *analyser);
    Strings argv; /* of a snippet: what the sandbox runs */

    /* Of a file access, which Bailiff does itself, in place of a sandbox. */
    bool (*perform)(void *context, Arena *arena, const Places *places, Error *error);
    Capability touches; /* all that such work uses */
} Action;

/* What the record names as the backend of an action that Bailiff performs. */
extern const Backend BUILTIN_BACKEND;

/* Stands in for a backend's `execute`. */
RunResult action_perform(Arena *arena, const Action *action, const RunSpec *spec,
                         const RunHooks *hooks, Error *error);

/* The one path that it touches, where a mode would open the whole workspace. */
CapSet action_access(Arena *arena, const Action *action);
