/* Unified diffs, a file at a time. Their text is raw: escape it before showing it. */
#pragma once

#include "engine/changes/changes.h"

enum { DIFF_FILE_LIMIT = 2 * 1024 * 1024, DIFF_CONTEXT_LINES = 3 };

typedef enum {
    DIFF_HUNK, /* "@@ -1,2 +1,3 @@" */
    DIFF_CONTEXT,
    DIFF_ADDED,
    DIFF_REMOVED,
    DIFF_NO_NEWLINE, /* the line before it ends its file without one */
} DiffLineKind;

typedef struct {
    DiffLineKind kind;
    const char *bytes; /* without the leading sign or the newline; not NUL-terminated */
    size_t length;
} DiffLine;

typedef struct {
    VECTOR(DiffLine) lines;
    int64_t added;
    int64_t removed;
} Diff;

/* The result borrows both texts. It is always right, and is the shortest unless finding that would
 * take too long. */
Diff diff_texts(Arena *arena, const Text *before, const Text *after);

/* Reads both sides of a CONTENT_TEXT change. Fails if either is no longer what was scanned. */
bool diff_change(Arena *arena, const ChangeSet *set, const Change *change, Diff *diff, Error *error)
    MUST_CHECK;

/* Sets `content` and the line counts of a change whose content differs, and is no secret. */
void diff_measure(Arena *arena, const ChangeSet *set, Change *change);
