/* Reads git's objects, loose and packed, without running git. A repository is hostile input, so all
 * work is counted against a limit. No hash is checked: a result must never widen access unasked. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

/* As a pack numbers them. */
typedef enum { GIT_NONE, GIT_COMMIT, GIT_TREE, GIT_BLOB, GIT_TAG } GitType;

typedef struct {
    GitType type;      /* GIT_NONE when it is missing, damaged or past a limit */
    const char *bytes; /* with a NUL after them */
    size_t size;
} GitObject;

typedef struct {
    size_t hash_size;
    Strings directories; /* its own, and its alternates */
    Strings packs;       /* without their extension */
    size_t *spent;       /* the work so far, in bytes; several stores may share it */
} GitObjects;

GitObjects git_objects_open(Arena *arena, const char *git_common, size_t hash_size, size_t *spent);

/* Counts work. False once there has been too much. */
bool git_objects_spend(const GitObjects *objects, size_t bytes);

/* An id is in lower-case hexadecimal. This one may be NULL. */
GitObject git_object_read(Arena *arena, const GitObjects *objects, const char *id);

/* The id of the only object that starts with these digits, or NULL. */
const char *git_object_find(Arena *arena, const GitObjects *objects, const char *digits);

/* The id that `text` starts with, or NULL. `text` may be NULL. */
const char *git_id_parse(Arena *arena, const GitObjects *objects, const char *text);
const char *git_id_format(Arena *arena, const void *hash, size_t hash_size);
