/* Keeps what a line is about to remove from the workspace, as saved versions of its request. */
#pragma once

#include "engine/risk/analysis.h"

/* What one line may keep. The first bounds the time that it takes. */
enum { BACKUP_ENTRIES = 10000, BACKUP_MB = 1024, BACKUP_COPIED_MB = 256 };

/* True when it kept something. Appends a sentence to `notes` for what it could not keep. */
bool backup_removals(Arena *arena, const Places *places, int64_t id, const Analysis *analysis,
                     Strings *notes);

/* Once the command has ended: drops what survived it. An undo works without this. */
bool backup_settle(Arena *arena, const Host *host, int64_t id, Error *error) MUST_CHECK;
