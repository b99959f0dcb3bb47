/* A run's view of the host's files, as bind mounts over the image. */
#pragma once

#include "engine/sandbox/stage.h"

typedef struct {
    const char *path;
    const char *text;
} GuardedLink;

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    const char *scratch; /* holds the masks */
    FsView view;
    Stage *stage;
    VECTOR(GuardedLink) links;
    Strings arguments; /* for the client's `create` */
} Mounts;

/* Makes what the mounts need, and adds to `environment` what the command must know of them. Borrows
 * `spec`. Call mounts_finish() after a failure too. */
bool mounts_prepare(Arena *arena, const RunSpec *spec, const char *scratch, Mounts *mounts,
                    Strings *environment, Error *error) MUST_CHECK;

/* Once the container has gone: lands staged files and moves new protected names aside. */
void mounts_finish(Mounts *mounts, Strings *notes);
