/* Where saved versions are kept. Nothing here creates a file. */
#pragma once

#include "engine/config/host.h"

const char *backups_root(Arena *arena, const Host *host);

/* Where they are, or would be. */
const char *backup_directory(Arena *arena, const Host *host, int64_t id);

/* In saved/ID under the state directory, beside the saved files, which are named by slot. */
#define BACKUP_STEPS "steps"     /* the plan that an undo reverses */
#define BACKUP_ATTEMPT "attempt" /* the plan of the latest apply or undo that is not finished */
#define BACKUP_STAGED "staged"   /* exists while entries may have been renamed */
#define BACKUP_HOLDING "holding"

/* `name` "." gives the directory. */
const char *backup_path(Arena *arena, const Host *host, int64_t id, const char *name);
