/* A piece of code as a request. It is read once: that text is judged, shown, recorded and run. */
#pragma once

#include "engine/pipeline/engine.h"
#include "engine/pipeline/request.h"

enum { SNIPPET_MAX_BYTES = 1024 * 1024 };

typedef struct {
    const char *runtime;
    const char *file; /* as typed, or NULL when `source` holds the code */
    Text source;
    Strings arguments;
} Snippet;

/* Fails unless the runtime is one that Bailiff knows. */
bool snippet_check_runtime(const char *name, Error *error) MUST_CHECK;

/* Makes `request`, whose options are already set, stand for the snippet. A closed file or a runtime
 * that the owner has not listed is no failure here: the pipeline denies and records it. */
bool snippet_prepare(Engine *engine, Arena *arena, const Snippet *snippet, Request *request,
                     Error *error) MUST_CHECK;
