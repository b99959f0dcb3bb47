/* A file that gets its name only once it is whole:  draft_open -> write to fd -> draft_publish.
 * Where the filesystem allows, it has no name until then, so a killed writer leaves nothing.
 * A function that fails sets errno. */
#pragma once

#include "engine/base/error.h"

#include <sys/types.h>

typedef struct {
    int fd;
    int directory;         /* borrowed; names are relative to it. May be AT_FDCWD */
    const char *temporary; /* borrowed; its name for as long as it needs another than its last */
    bool is_named;         /* by `temporary` */
} Draft;

/* After a failure, draft_close() is harmless and not needed. */
bool draft_open(Draft *draft, int directory, const char *temporary, mode_t mode) MUST_CHECK;

/* `name` is beside the temporary one. Without `replace`, fails with EEXIST if it is taken. */
bool draft_publish(Draft *draft, const char *name, bool replace) MUST_CHECK;

/* Removes the file, unless it was published. Keeps errno. */
void draft_close(Draft *draft);
