/* Files that Bailiff opens itself for a requester, with no sandbox around it. Each path is resolved
 * and already judged, so no link is followed: one that appears meanwhile makes the call fail. */
#pragma once

#include "engine/caps/places.h"

typedef struct {
    const char *name;
    const char *type; /* "file", "directory", "link" or "other" */
    int64_t size;     /* of a file that is open to the requester, else -1 */
} DirectEntry;

typedef VECTOR(DirectEntry) DirectEntries;

/* Why no requester may read the path, in words that follow it; or NULL. */
const char *direct_why_closed(const Places *places, const char *path);

/* Appends a regular file, unless it is a hard link to a closed one. */
bool direct_read(const Places *places, const char *path, size_t limit, Text *content, Error *error)
    MUST_CHECK;

/* Appends a directory's entries, sorted by name. */
bool direct_list(Arena *arena, const Places *places, const char *path, DirectEntries *entries,
                 Error *error) MUST_CHECK;

/* Replaces or makes a regular file in one step, and the directories above it. A failure leaves
 * everything as it was. */
bool direct_write(Arena *arena, const char *path, const Text *content, Error *error) MUST_CHECK;
