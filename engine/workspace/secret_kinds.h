/* Which names and contents make a file a secret, from data/secret_files.yaml. Whether git tracks
 * the file is for secret_search.h. */
#pragma once

#include "engine/base/vector.h"

typedef struct SecretKinds SecretKinds;

typedef enum { SECRET_NEVER, SECRET_BY_CONTENT, SECRET_BY_NAME } SecretNaming;

SecretKinds *secret_kinds_new(Arena *arena) NEVER_NULL;

/* Globs that match the last component of every path whose naming is not SECRET_NEVER. */
const Strings *secret_kinds_globs(const SecretKinds *kinds) NEVER_NULL;

/* It changes with the rules. */
size_t secret_kinds_hash(const SecretKinds *kinds);

/* Looks at no file. */
SecretNaming secret_naming(const SecretKinds *kinds, const char *path);
bool secret_is_template(const SecretKinds *kinds, const char *path);

/* Whether naming it is a question although git tracks it. `relative` is below the workspace. */
bool secret_is_named_when_tracked(Arena *arena, const SecretKinds *kinds, const char *relative);

/* For a path that is SECRET_BY_CONTENT. A file that the user could read only after a chmod counts
 * as holding one. */
bool secret_is_in_file(SecretKinds *kinds, const char *path);

/* By its name or by its content. */
bool secret_is_of_kind(SecretKinds *kinds, const char *path);

/* A package manager's settings without their credentials, or NULL for any other kind of file. */
const char *secret_filtered_copy(Arena *arena, SecretKinds *kinds, const char *path);
