#include "backends/linux/guard/activity.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LARGEST_ENTRY = 1024 * 1024, MOST_PASSES = 4, MOST_PROCESSES = 4096, DECIMAL = 10 };

enum { MOST_TRIES = 20 };

typedef VECTOR(pid_t) Processes;

static bool add_children(Arena *arena, pid_t parent, Processes *found)
{
    const char *tasks = str_format(arena, "/proc/%d/task", parent);
    Strings threads = {0};
    Error gone;
    bool is_whole = directory_list(arena, tasks, &threads, &gone);
    for (size_t i = 0; i < threads.count; i++) {
        Text children = text_new(arena);
        is_whole &= file_read(str_format(arena, "%s/%s/children", tasks, threads.items[i]),
                              LARGEST_ENTRY, &children, &gone);
        const Strings ids = strings_split(arena, text_string(&children), ' ');
        for (size_t k = 0; k < ids.count; k++) {
            VECTOR_PUSH(arena, found, (pid_t)strtol(ids.items[k], NULL, DECIMAL));
        }
    }
    return is_whole;
}

static bool find_descendants(Arena *arena, pid_t init, Processes *found)
{
    bool is_whole = add_children(arena, init, found);
    for (size_t i = 0; i < found->count && found->count < MOST_PROCESSES; i++) {
        is_whole &= add_children(arena, found->items[i], found);
    }
    return is_whole && found->count && found->count < MOST_PROCESSES;
}

static bool add_process(Arena *arena, pid_t process, Activity *sum)
{
    static const char LABEL[] = "wchar: ";
    Text figures = text_new(arena);
    Error hidden;
    clockid_t clock = 0;
    struct timespec used;
    if (!file_read(str_format(arena, "/proc/%d/io", process), LARGEST_ENTRY, &figures, &hidden) ||
        clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0) {
        return false;
    }
    const char *written = strstr(text_string(&figures), LABEL);
    sum->written_bytes += written ? strtoll(written + strlen(LABEL), NULL, DECIMAL) : 0;
    sum->cpu_ns += (int64_t)used.tv_sec * MS_PER_SECOND * NS_PER_MS + used.tv_nsec;
    return written != NULL;
}

static Activity measure_once(Arena *arena, pid_t init)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Processes processes = {0};
    Activity sum = {.is_known = find_descendants(scratch, init, &processes)};
    for (size_t i = 0; sum.is_known && i < processes.count; i++) {
        sum.is_known = add_process(scratch, processes.items[i], &sum);
    }
    return sum;
}

/* A child that is reaped during a pass is missed by it, so two passes must agree. */
Activity activity_measure(Arena *arena, pid_t init)
{
    Activity last = {0};
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        const Activity next = measure_once(arena, init);
        if (last.is_known && next.is_known && last.written_bytes == next.written_bytes) {
            return next;
        }
        last = next;
    }
    return (Activity){0};
}

static bool has_children(Arena *arena, pid_t parent)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Processes children = {0};
    return add_children(scratch, parent, &children) && children.count;
}

Activity activity_await(Arena *arena, pid_t init)
{
    Activity now = activity_measure(arena, init);
    for (int tries = 0; !now.is_known && tries < MOST_TRIES && has_children(arena, init); tries++) {
        (void)poll(NULL, 0, 1); /* only a pause */
        now = activity_measure(arena, init);
    }
    return now;
}

static bool process_holds(Arena *arena, pid_t process, const struct stat *file, mode_t mode)
{
    const char *directory = str_format(arena, "/proc/%d/fd", process);
    Strings numbers = {0};
    Error hidden;
    struct stat status;
    if (!directory_list(arena, directory, &numbers, &hidden)) {
        return false;
    }
    for (size_t i = 0; i < numbers.count; i++) {
        const char *link = str_format(arena, "%s/%s", directory, numbers.items[i]);
        if (stat(link, &status) == 0 && status.st_dev == file->st_dev &&
            status.st_ino == file->st_ino && lstat(link, &status) == 0 && (status.st_mode & mode)) {
            return true;
        }
    }
    return false;
}

bool activity_holds(Arena *arena, pid_t init, const struct stat *file, mode_t mode)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Processes processes = {0};
    (void)find_descendants(scratch, init, &processes); /* those that went hold nothing */
    for (size_t i = 0; i < processes.count; i++) {
        if (process_holds(scratch, processes.items[i], file, mode)) {
            return true;
        }
    }
    return false;
}

static bool process_watches(Arena *arena, pid_t process, const char *mark)
{
    const char *directory = str_format(arena, "/proc/%d/fdinfo", process);
    Strings numbers = {0};
    Error gone;
    const bool is_listed = directory_list(arena, directory, &numbers, &gone);
    for (size_t i = 0; is_listed && i < numbers.count; i++) {
        Text details = text_new(arena);
        const bool is_whole = file_read(str_format(arena, "%s/%s", directory, numbers.items[i]),
                                        LARGEST_ENTRY, &details, &gone);
        if (is_whole ? strstr(text_string(&details), mark) != NULL : errno == EFBIG) {
            return true;
        }
    }
    return false;
}

bool activity_watches(Arena *arena, pid_t init, const struct stat *directory)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const char *mark = str_format(scratch, " ino:%jx ", (uintmax_t)directory->st_ino);
    Processes processes = {0};
    (void)find_descendants(scratch, init, &processes); /* those that went watch nothing */
    for (size_t i = 0; i < processes.count; i++) {
        if (process_watches(scratch, processes.items[i], mark)) {
            return true;
        }
    }
    return false;
}

pid_t activity_second_child(Arena *arena, pid_t parent)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Processes children = {0};
    return add_children(scratch, parent, &children) && children.count > 1 ? children.items[1] : 0;
}
