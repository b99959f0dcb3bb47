/* Finds a workspace's secret files: those of the kinds in secret_kinds.h that git does not track,
 * and the files that they are links to. */
#pragma once

#include "engine/workspace/name_index.h"
#include "engine/workspace/secret_kinds.h"

typedef struct {
    /* Absolute. Besides files, it has each directory that cannot be listed but can be opened, since
     * that may hold any, and each link with a secret's name that leads out of the workspace. */
    Strings closed;
    /* The links without which a file in `closed` would pass for an ordinary one. */
    Strings links;
} SecretFiles;

SecretFiles secret_search(Arena *arena, const Host *host, const char *root, const NameIndex *index,
                          SecretKinds *kinds);

/* The same rule for one resolved path, which need not exist. It knows nothing of links to it. */
bool secret_by_itself(Arena *arena, const Host *host, const char *root, SecretKinds *kinds,
                      const char *path);
