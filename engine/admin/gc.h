/* Giving back the space that nothing needs. The history stays, and so does what a run uses. */
#pragma once

#include "engine/pipeline/engine.h"

typedef enum {
    SPACE_CACHES,
    SPACE_TMP,
    SPACE_SCRATCH,
    SPACE_PREVIEWS,
    SPACE_SAVED,
    SPACE_KINDS,
} SpaceKind;

/* Each kind's directory, under the state directory. */
extern const char *const SPACE_NAMES[SPACE_KINDS];

typedef struct {
    int64_t freed_bytes[SPACE_KINDS];
    int64_t kept_bytes[SPACE_KINDS];
    int64_t history_bytes;
    int64_t outputs; /* how many old ones went; the history reuses their room */
} Collected;

/* Files go first, so that a full disk then has room for the database's changes. It goes on past a
 * failure, reports the first, and fills in `collected` all the same. */
bool gc_collect(Engine *engine, Arena *arena, Collected *collected, Error *error) MUST_CHECK;
