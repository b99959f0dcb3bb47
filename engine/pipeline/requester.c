#include "engine/pipeline/requester.h"

#include "engine/base/file.h"

#include <string.h>
#include <unistd.h>

/* Positions in /proc/PID/stat, counted from the field after the name. */
enum { PARENT_FIELD = 1, START_TIME_FIELD = 19, LARGEST_STAT = 4096, MOST_ANCESTORS = 4 };

typedef struct {
    const char *name;
    int64_t parent;
    int64_t start_time;
} Process;

static bool describe_process(Arena *arena, int64_t pid, Process *process)
{
    Text stat = text_new(arena);
    Error unreadable;
    if (!file_read(str_format(arena, "/proc/%d/stat", (int)pid), LARGEST_STAT, &stat,
                   &unreadable)) {
        return false;
    }
    const char *name = strchr(text_string(&stat), '(');
    const char *name_end = strrchr(text_string(&stat), ')');
    if (!name || !name_end) {
        return false;
    }
    const Strings fields = strings_split(arena, name_end + 1, ' ');
    process->name = str_copy_n(arena, name + 1, (size_t)(name_end - name - 1));
    return fields.count > START_TIME_FIELD &&
           str_to_number(fields.items[PARENT_FIELD], &process->parent) &&
           str_to_number(fields.items[START_TIME_FIELD], &process->start_time);
}

const char *requester_session(Arena *arena, const Host *host, const char *chosen)
{
    const char *named = chosen ? chosen : environment_get(&host->environment, "BAILIFF_SESSION");
    if (named && *named) {
        return named;
    }
    /* With the leader's start time, a reused process id does not inherit a session's grants. */
    const pid_t leader = getsid(0);
    Process process;
    const int64_t started = describe_process(arena, leader, &process) ? process.start_time : 0;
    return str_format(arena, "tty-%d-%llx", (int)leader, (unsigned long long)started);
}

const char *requester_name(Arena *arena, const Host *host)
{
    static const char *const GO_BETWEENS[] = {"sh", "bash", "dash", "zsh", "env", "timeout", NULL};
    const pid_t leader = getsid(0);
    const char *name = NULL;
    int64_t pid = host->embedded ? getpid() : getppid();
    Process process;
    for (int i = 0; i < MOST_ANCESTORS && pid > 1 && describe_process(arena, pid, &process); i++) {
        name = process.name;
        if (str_index(GO_BETWEENS, name) < 0 || pid == leader) {
            break;
        }
        pid = process.parent;
    }
    return name;
}
