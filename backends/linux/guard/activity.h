/* How much a run's processes have done so far. inotify does not say who touched a file, but a run
 * that has not been scheduled has opened nothing, and one that has not written has filled nothing.
 */
#pragma once

#include "engine/base/arena.h"

#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

typedef struct {
    bool is_known; /* false while processes come and go, or where one hides its figures */
    int64_t cpu_ns;
    int64_t written_bytes; /* to files, pipes and sockets alike */
} Activity;

/* Of the descendants of the sandbox's init process, with the children that they have reaped. */
Activity activity_measure(Arena *arena, pid_t init);

/* The same for a decision: it waits some milliseconds for a process that is just ending. */
Activity activity_await(Arena *arena, pid_t init);

/* True when one of them has the file open. `mode` is S_IWUSR to count only writers, or S_IRWXU. A
 * process that is starting or ending shows no descriptors, and does not count. */
bool activity_holds(Arena *arena, pid_t init, const struct stat *file, mode_t mode);

/* True when one of them has asked the kernel to be told of changes in the directory. */
bool activity_watches(Arena *arena, pid_t init, const struct stat *directory);

/* The process's second child, or 0. */
pid_t activity_second_child(Arena *arena, pid_t parent);
