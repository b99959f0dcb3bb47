/* Which of a repository's files are protected, whether or not they exist now. Paths of files are
 * relative to the top of its work tree. */
#pragma once

#include "engine/caps/places.h"
#include "engine/workspace/git_changes.h"

typedef struct {
    const Places *places;
    Strings entries;  /* the protected paths that the work tree has */
    Strings products; /* those that only look so: see run_products.h */
    const char *root;
    GitFilter files;
    GitFilter directories; /* those that hold a protected path now, or are one */
} ProtectedFiles;

const ProtectedFiles *protected_files_new(Arena *arena, const Places *places, const char *root)
    NEVER_NULL;

/* The resolved path whose grant lets git write one of those files. NULL when a link lies on the
 * way, since git writes through none. */
const char *protected_files_grant(Arena *arena, const ProtectedFiles *files, const char *file);
