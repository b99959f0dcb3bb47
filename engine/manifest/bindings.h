/* From a manifest and one run's parameters to that run's values and capabilities. */
#pragma once

#include "engine/caps/places.h"
#include "engine/manifest/manifest.h"

/* Why a run may not go ahead. */
typedef struct {
    const char *reason; /* a code; NULL when it may */
    const char *explanation;
    const char *requested; /* the path or the parameter */
    bool demotes;
} Refusal;

typedef struct {
    const char *name;
    Strings values; /* paths are absolute and resolved */
} Parameter;

typedef struct {
    VECTOR(Parameter) parameters;
    Capabilities capabilities;
    Strings scope;      /* resolved */
    const char *escape; /* how a declared path leads out of the workspace, or NULL */
    Refusal refusal;
} Resolved;

/* `given` holds KEY=VALUE. Going beyond the declaration sets `refusal`, and is looked for first. A
 * mere mistake, such as a missing parameter or file, fails. */
bool bindings_resolve(Arena *arena, const Places *places, const Manifest *manifest,
                      const Strings *given, Resolved *resolved, Error *error) MUST_CHECK;
