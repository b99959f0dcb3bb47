/* Copies of protected files, from which one that a run wrote over in a gap is put back. */
#pragma once

#include "backends/linux/guard/gap.h"

/* The file that was last written beside a protected one: an editor is about to rename it. */
typedef struct {
    const char *path;
    uint32_t cookie; /* inotify's, once it has been renamed */
    Text content;
} Draft;

/* Replaces `content` with a small regular file's. False for anything else. */
bool copy_take(const char *path, Text *content);

/* After the run: puts the guard's copy back, keeps what it replaces beside it, and says so. */
void copy_put_back(Arena *arena, const Guarded *guard, bool is_latest, Strings *notes);
