#include "engine/caps/system_modes.h"

#include "engine/base/path.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

bool system_is_settings(const char *path)
{
    return path_within("/etc", path) || path_within("/usr/etc", path) ||
           path_within("/usr/local/etc", path);
}

bool system_leaves_out(const Places *places, const char *path)
{
    return path_within(places->workspace.root, path) ||
           (path_within(places->host->home, path) && !str_equal(places->host->home, "/"));
}

/* Among programs only single files count: a whole tree may owe its mode to the installer's umask.
 */
bool system_mode_restricts(const char *path, const struct stat *status, mode_t parent)
{
    if (S_ISLNK(status->st_mode) || (status->st_uid && status->st_uid == geteuid())) {
        return false;
    }
    if (S_ISDIR(status->st_mode)) {
        return system_is_settings(path) && !(status->st_mode & S_IXOTH);
    }
    return !(status->st_mode & S_IROTH) &&
           (system_is_settings(path) || (parent & S_IXOTH && !(status->st_mode & S_IXUSR)));
}

bool system_is_restricted(const Places *places, const char *path)
{
    char above[PATH_MAX];
    if ((!system_is_settings(path) && !path_within("/opt", path)) ||
        system_leaves_out(places, path) || strlen(path) >= sizeof above) {
        return false;
    }
    struct stat status = {0};
    for (size_t end = 0; path[end];) {
        end += 1 + strcspn(path + end + 1, "/");
        memcpy(above, path, end);
        above[end] = '\0';
        const mode_t parent = status.st_mode;
        if (lstat(above, &status) != 0) {
            return false;
        }
        if (system_mode_restricts(above, &status, parent)) {
            return true;
        }
    }
    return false;
}
