#include "engine/base/draft.h"

#include "engine/base/file.h"
#include "engine/base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int open_unnamed_beside(int directory, const char *path, mode_t mode)
{
    char parent[PATH_MAX];
    const char *slash = strrchr(path, '/');
    const int length = slash ? (int)(slash + 1 - path) : 0;
    return snprintf(parent, sizeof parent, "%.*s.", length, path) < PATH_MAX
               ? platform_nameable_file(directory, parent, mode)
               : -1;
}

bool draft_open(Draft *draft, int directory, const char *temporary, mode_t mode)
{
    *draft = (Draft){.fd = open_unnamed_beside(directory, temporary, mode),
                     .directory = directory,
                     .temporary = temporary};
    if (draft->fd < 0) {
        draft->fd = openat(directory, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        draft->is_named = draft->fd >= 0;
    }
    return draft->fd >= 0;
}

bool draft_publish(Draft *draft, const char *name, bool replace)
{
    const int directory = draft->directory;
    if (!draft->is_named) {
        if (platform_name_file(draft->fd, directory, name)) {
            return true;
        }
        /* Only a rename replaces a file in one step. */
        if (errno != EEXIST || !replace ||
            !platform_name_file(draft->fd, directory, draft->temporary)) {
            return false;
        }
        draft->is_named = true;
    }
    if (!replace) {
        return linkat(directory, draft->temporary, directory, name, 0) == 0;
    }
    draft->is_named = renameat(directory, draft->temporary, directory, name) != 0;
    return !draft->is_named;
}

void draft_close(Draft *draft)
{
    const int cause = errno;
    if (draft->is_named) {
        (void)unlinkat(draft->directory, draft->temporary, 0); /* nothing more can be done */
        draft->is_named = false;
    }
    fd_close(&draft->fd);
    errno = cause;
}
