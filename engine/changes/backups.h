/* Saved versions: what an apply replaced or a command was about to remove, kept in the state
 * directory under the request's id, so that it can be put back.
 *
 * Before a removal:  backup_begin -> backup_add... -> backup_seal, or backup_discard */
#pragma once

#include "engine/config/host.h"

#include <stdint.h>

enum { BACKUP_DAYS = 7, BACKUP_TOTAL_MB = 2048 };

typedef struct Backup Backup;

/* What one removal may keep. Each backup_add() takes its share off. */
typedef struct {
    int64_t entries;
    int64_t bytes;        /* of all files, linked or copied */
    int64_t copied_bytes; /* of those that cannot be linked */
    bool copies;          /* links none, because they may yet be written in place */
} BackupAllowance;

typedef enum { BACKUP_KEPT, BACKUP_MISSING, BACKUP_TOO_LARGE, BACKUP_FAILED } BackupResult;

/* Touches no file yet. It lives in the arena, holds no descriptor, and borrows `workspace`. */
Backup *backup_begin(Arena *arena, const Host *host, int64_t id, const char *workspace) NEVER_NULL;

/* Keeps a file, link or whole tree, by hard links where it can. `path` is normalised and relative
 * to the workspace, and no link in it is followed. A path is kept whole or not at all, and keeping
 * one twice does no harm. Only BACKUP_FAILED sets the error. */
BackupResult backup_add(Backup *backup, const char *path, BackupAllowance *allowance, Error *error)
    MUST_CHECK;

/* Makes what was kept available to an undo, which restores whatever of it is gone by then. Nothing
 * need be called after the run. */
bool backup_seal(Backup *backup, Error *error) MUST_CHECK;

/* Removes the request's saved versions, if it has any. */
bool backup_discard(Arena *arena, const Host *host, int64_t id, Error *error) MUST_CHECK;

/* One system call. */
bool backup_exists(Arena *arena, const Host *host, int64_t id);

/* Removes those older than BACKUP_DAYS, then the oldest until the rest fit in BACKUP_TOTAL_MB. The
 * newest stays whatever its size. Does nothing while an apply or an undo is unfinished. */
bool backups_trim(Arena *arena, const Host *host, int64_t now_ms, Error *error) MUST_CHECK;
