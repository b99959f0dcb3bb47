/* What Linux and macOS do in different ways: see platform_linux.c and platform_darwin.c. A function
 * that fails sets errno. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/base/vector.h"

#include <limits.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

/* A path that leads to this program, to exec or to resolve; it may be in `room`. Empty if there is
 * none. Async-signal-safe. */
const char *platform_own_program(char room[PATH_MAX]);

/* Where this program is, with no link in the path. */
bool platform_own_path(char path[PATH_MAX]) MUST_CHECK;

/* What holds a process to its parent. */
typedef struct {
    pid_t watcher;
} Tie;

/* This process gets signal `number` when its parent ends, even after an exec. The parent may have
 * ended already, so check getppid() afterwards. `tie` may be NULL. Async-signal-safe. */
bool platform_tie_to_parent(int number, Tie *tie) MUST_CHECK;
bool platform_untie(const Tie *tie) MUST_CHECK;

/* Orphaned descendants become this process's children. ENOTSUP on macOS. */
bool platform_adopt_orphans(void) MUST_CHECK;

/* The name that `ps` shows. ENOTSUP on macOS. */
bool platform_name_process(const char *name);

/* Keeps debuggers out of this process, and its memory out of core files. Async-signal-safe. */
bool platform_hide_memory(void) MUST_CHECK;

/* A forked child gets nothing at the place of this mapping. */
bool platform_keep_from_children(void *mapping, size_t size) MUST_CHECK;

/* From now on this process can only use memory, read clocks, write to stdout and stderr, and exit:
 * by seccomp on Linux, and Seatbelt on macOS. Close its other descriptors first. */
bool platform_confine(void) MUST_CHECK;

/* The size of this process's address space, as RLIMIT_AS counts it. */
bool platform_mapped_bytes(Arena *arena, size_t *bytes) MUST_CHECK;

typedef struct {
    const char *name; /* in the arena */
    int64_t parent;
    int64_t start_time; /* in the system's own unit */
} Process;

bool platform_describe_process(Arena *arena, int64_t pid, Process *process) MUST_CHECK;

/* Appends its argv, from the first word on. */
bool platform_process_arguments(Arena *arena, int64_t pid, Strings *arguments) MUST_CHECK;

/* Takes a blocked signal if it is pending, and says whether it was. */
bool platform_take_signal(int number);

/* How often to look whether a FIFO has lost its reader, or -1 where poll() tells. */
int64_t platform_fifo_check_ms(void);

/* An empty file that no directory holds, closed at exec; or -1. The label is for debugging. */
int platform_unnamed_file(const char *label);

/* An empty file in the directory `path`, relative to `directory`, that has no name until
 * platform_name_file() gives it one; or -1, as on macOS and some filesystems. */
int platform_nameable_file(int directory, const char *path, mode_t mode);
bool platform_name_file(int fd, int directory, const char *name) MUST_CHECK;

/* As lstat, in a directory. "." needs no permission to search it. */
bool platform_stat_entry(int directory, const char *name, struct stat *status) MUST_CHECK;

/* As Linux's fgetxattr. */
ssize_t platform_attribute(int fd, const char *name, void *value, size_t size);

/* Copies a file's access list and its user's extended attributes, where the target can have them.
 */
bool platform_copy_attributes(int source, int target) MUST_CHECK;

/* The real size of a block from malloc, or 0 for NULL. */
size_t platform_block_size(void *block);
