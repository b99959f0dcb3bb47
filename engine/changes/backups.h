/* Saved versions: what an apply replaced or a command was about to remove, kept in the state
 * directory under the request's id, so that it can be put back.
 *
 * Before a removal:  saved_begin -> saved_keep... -> saved_seal, or saved_discard */
#pragma once

#include "engine/config/host.h"

#include <stdint.h>

enum { SAVED_DAYS = 7, SAVED_TOTAL_MB = 2048 };

typedef struct Saved Saved;

/* What one removal may keep. Each saved_keep() takes its share off. */
typedef struct {
    int64_t entries;
    int64_t bytes;        /* of all files, linked or copied */
    int64_t copied_bytes; /* of those that cannot be linked */
    bool copies;          /* links none, because they may yet be written in place */
} SavedAllowance;

typedef enum { SAVED_KEPT, SAVED_MISSING, SAVED_TOO_LARGE, SAVED_FAILED } SavedResult;

/* Touches no file yet. It lives in the arena, holds no descriptor, and borrows `workspace`. */
Saved *saved_begin(Arena *arena, const Host *host, int64_t id, const char *workspace) NEVER_NULL;

/* Keeps a file, link or whole tree, by hard links where it can. `path` is normalised and relative
 * to the workspace, and no link in it is followed. A path is kept whole or not at all, and keeping
 * one twice does no harm. Only SAVED_FAILED sets the error. */
SavedResult saved_keep(Saved *saved, const char *path, SavedAllowance *allowance, Error *error)
    MUST_CHECK;

/* Makes what was kept available to an undo, which restores whatever of it is gone by then. Nothing
 * need be called after the run. */
bool saved_seal(Saved *saved, Error *error) MUST_CHECK;

/* Removes the request's saved versions, if it has any. */
bool saved_discard(Arena *arena, const Host *host, int64_t id, Error *error) MUST_CHECK;

/* Where they are, or would be. */
const char *saved_directory(Arena *arena, const Host *host, int64_t id);

/* One system call. */
bool saved_exists(Arena *arena, const Host *host, int64_t id);

/* Removes those older than SAVED_DAYS, then the oldest until the rest fit in SAVED_TOTAL_MB. The
 * newest stays whatever its size. Does nothing while an apply or an undo is unfinished. */
bool saved_trim(Arena *arena, const Host *host, int64_t now_ms, Error *error) MUST_CHECK;
