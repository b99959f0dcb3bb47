/* Shared by the two halves of stage.h. */
#pragma once

#include "engine/sandbox/scratch.h"
#include "engine/sandbox/stage.h"

#include <sys/stat.h>

typedef struct {
    const char *path;
    bool existed;
    bool is_gone;         /* the command removed it */
    struct stat original; /* the host's file and its staged twin, as the run began */
    struct stat staged;
} StagedName;

typedef struct {
    const char *path;
    const char *stand_in;
    const char *home_for_others; /* the private directory that it covers, or NULL */
    VECTOR(StagedName) names;
} StagedDirectory;

struct Stage {
    Arena *arena;
    Scratch scratch;
    VECTOR(StagedDirectory) directories;
    Strings placeholders; /* the mount points of single files in lasting private directories */
    int placeholder_lock;
};
