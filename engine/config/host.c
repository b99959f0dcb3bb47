#include "engine/config/host.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

#include <limits.h>
#include <pwd.h>
#include <unistd.h>

enum { PASSWD_BUFFER_SIZE = 4096 };

/* The XDG specification says to ignore a relative path, and an empty one. */
static const char *absolute_variable(const Host *host, const char *name)
{
    const char *value = environment_get(&host->environment, name);
    return value && value[0] == '/' ? value : NULL;
}

static const char *account_home(Arena *arena)
{
    struct passwd entry;
    struct passwd *found = NULL;
    char buffer[PASSWD_BUFFER_SIZE];
    if (getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found) != 0 || !found ||
        found->pw_dir[0] != '/') {
        return NULL;
    }
    return str_copy(arena, found->pw_dir);
}

static const char *own_directory(Arena *arena, const Host *host, const char *xdg_variable,
                                 const char *under_home)
{
    const char *chosen = absolute_variable(host, "BAILIFF_HOME");
    if (chosen) {
        return path_resolve(arena, chosen);
    }
    const char *base = absolute_variable(host, xdg_variable);
    base = base ? base : path_join(arena, host->home, under_home);
    return path_resolve(arena, path_join(arena, base, "bailiff"));
}

bool host_describe(Arena *arena, const Strings *environment, const char *cwd, Host *host,
                   Error *error)
{
    *host = (Host){.environment = *environment};

    char current[PATH_MAX];
    if (!cwd && !getcwd(current, sizeof current)) {
        return error_errno(error, "cannot find the current directory");
    }
    host->cwd = cwd ? path_resolve(arena, cwd) : str_copy(arena, current);

    const char *home = absolute_variable(host, "HOME");
    home = home ? home : account_home(arena);
    if (!home) {
        return error_set(error, "cannot find the home directory; set HOME to an absolute path");
    }
    host->home = path_resolve(arena, home);

    /* A relative one would name another store, and another policy, in each directory. */
    const char *chosen = environment_get(environment, "BAILIFF_HOME");
    if (chosen && *chosen && *chosen != '/') {
        return error_set(error, "BAILIFF_HOME must be an absolute path, not '%s'", chosen);
    }
    host->config_directory = own_directory(arena, host, "XDG_CONFIG_HOME", ".config");
    host->state_directory = own_directory(arena, host, "XDG_STATE_HOME", ".local/state");
    return true;
}
