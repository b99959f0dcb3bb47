/* The paths that a command's error messages complain of. The output is hostile: only its end is
 * read, and what is found is a claim to be checked. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

typedef enum {
    ERROR_PATH_MISSING,   /* ENOENT */
    ERROR_PATH_FORBIDDEN, /* EACCES, EPERM */
    ERROR_PATH_READ_ONLY, /* EROFS, or EBUSY for a mounted file */
    ERROR_PATH_NO_SERVER,
} ErrorPathKind;

typedef struct {
    ErrorPathKind kind;
    Strings paths;  /* readings of one path, as written, the longest first */
    bool writing;   /* the message says so */
    bool temporary; /* and calls the file that */
    bool removing;  /* or it may be about a removal or a rename */
} ErrorPath;

typedef VECTOR(ErrorPath) ErrorPaths;

enum { MOST_ERROR_PATHS = 32 };

/* The last ones, in their order. */
ErrorPaths error_paths_find(Arena *arena, const Text *output);
