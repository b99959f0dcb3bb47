/* Opening a path that a confined command may have tampered with. */
#pragma once

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

/* An O_PATH descriptor, or -1 with ELOOP if any component is a link. With O_NOFOLLOW in `flags`,
 * the last may be one, and is opened itself. Async-signal-safe. */
static inline int open_exact(int directory, const char *path, unsigned flags)
{
    struct open_how how = {.flags = flags | O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    return (int)syscall(SYS_openat2, directory, path, &how, sizeof how);
}
