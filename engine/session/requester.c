#include "engine/session/requester.h"

#include "engine/base/platform.h"

#include <unistd.h>

enum { MOST_ANCESTORS = 4 };

const char *requester_session(Arena *arena, const Host *host, const char *chosen)
{
    const char *named = chosen ? chosen : environment_get(&host->environment, "BAILIFF_SESSION");
    if (named && *named) {
        return named;
    }
    /* With the leader's start time, a reused process id does not inherit a session's grants. */
    const pid_t leader = getsid(0);
    Process process;
    const int64_t started =
        platform_describe_process(arena, leader, &process) ? process.start_time : 0;
    return str_format(arena, "tty-%d-%llx", (int)leader, (unsigned long long)started);
}

const char *requester_name(Arena *arena, const Host *host)
{
    static const char *const GO_BETWEENS[] = {"sh", "bash", "dash", "zsh", "env", "timeout", NULL};
    const pid_t leader = getsid(0);
    const char *name = NULL;
    int64_t pid = host->embedded ? getpid() : getppid();
    Process process;
    for (int i = 0;
         i < MOST_ANCESTORS && pid > 1 && platform_describe_process(arena, pid, &process); i++) {
        name = process.name;
        if (str_index(GO_BETWEENS, name) < 0 || pid == leader) {
            break;
        }
        pid = process.parent;
    }
    return name;
}
