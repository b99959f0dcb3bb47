#include "engine/session/workspace_pin.h"

#include "engine/approval/session_paths.h"
#include "engine/approval/sessions.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FRESH_SECONDS = 60 };

/* The pin is a symbolic link, because that is made whole, and by only the first of several. */
static const char *pin_path(Arena *arena, const Host *host, const char *session)
{
    return path_join(arena, session_agent_directory(arena, host, session), "workspace");
}

bool workspace_pin_is_fresh(Arena *arena, const Host *host, const char *session)
{
    struct stat status;
    if (lstat(pin_path(arena, host, session), &status) != 0) {
        return false;
    }
    const time_t age = time(NULL) - status.st_mtime;
    return age > -FRESH_SECONDS && age < FRESH_SECONDS;
}

bool workspace_pin_renew(Store *store, Arena *arena, const Host *host, const char *session,
                         const char *chosen, Error *error)
{
    const char *pin = pin_path(arena, host, session);
    if (!session_keep_alive(store, session, error)) {
        return false;
    }
    if (utimensat(AT_FDCWD, pin, NULL, AT_SYMLINK_NOFOLLOW) == 0) {
        return true;
    }
    Workspace first;
    return workspace_find(arena, host, chosen, &first, error) &&
           directory_make(arena, path_parent(arena, pin), error) &&
           (symlink(first.root, pin) == 0 || errno == EEXIST ||
            error_errno(error, "cannot create %s", pin));
}

bool workspace_pin_read(Arena *arena, const Host *host, const char *session, Workspace *workspace,
                        Error *error)
{
    const char *pin = pin_path(arena, host, session);
    char *root = arena_alloc(arena, PATH_MAX + 1);
    if (readlink(pin, root, PATH_MAX) < 0) {
        return error_errno(error, "cannot read %s", pin);
    }
    const bool found = workspace_find(arena, host, root, workspace, error) &&
                       (str_equal(workspace->root, root) ||
                        error_set(error, "%s now leads to %s", root, workspace->root));
    return found || error_prefix(error,
                                 "the workspace where this session began is gone (the owner can "
                                 "start afresh with 'bailiff session end %s')",
                                 session);
}
