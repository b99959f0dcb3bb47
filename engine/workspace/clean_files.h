/* Remembers which files were read and held no secret, so that a large untracked data set is not
 * read again on every run. A file is known by its path, inode and time of change. */
#pragma once

#include "engine/config/host.h"
#include "engine/workspace/secret_kinds.h"

/* Those of the paths that are not known to be clean, and that secret_is_of_kind() holds for. */
Strings clean_files_sift(Arena *arena, const Host *host, const char *root, SecretKinds *kinds,
                         const Strings *paths);
