#include "engine/base/libc_darwin.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <libproc.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/event.h>

#undef fsync

enum { LISTED_DESCRIPTORS = 256, NANOSECONDS_PER_MS = 1000000 };

static bool set_flags(int fd, int flags)
{
    return ((flags & O_CLOEXEC) == 0 || fcntl(fd, F_SETFD, FD_CLOEXEC) == 0) &&
           ((flags & O_NONBLOCK) == 0 || fcntl(fd, F_SETFL, O_NONBLOCK) == 0);
}

int pipe2(int ends[2], int flags)
{
    if (pipe(ends) != 0) {
        return -1;
    }
    if (set_flags(ends[0], flags) && set_flags(ends[1], flags)) {
        return 0;
    }
    fd_close(&ends[0]);
    fd_close(&ends[1]);
    return -1;
}

int dup3(int fd, int copy, int flags)
{
    return dup2(fd, copy) == copy && set_flags(copy, flags) ? copy : -1;
}

/* Some filesystems, such as those on a network, have only the plain one. */
int darwin_fsync(int fd)
{
    if (fcntl(fd, F_FULLFSYNC) == 0) {
        return 0;
    }
    return errno == ENOTSUP || errno == ENOTTY || errno == EINVAL ? fsync(fd) : -1;
}

int syncfs(int fd)
{
    const int failure = fsync_volume_np(fd, SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT);
    if (failure > 0) {
        errno = failure;
    }
    return failure == 0 ? 0 : -1;
}

void closefrom(int lowest)
{
    struct proc_fdinfo listed[LISTED_DESCRIPTORS];
    const int size = proc_pidinfo(getpid(), PROC_PIDLISTFDS, 0, listed, sizeof listed);
    if (size <= 0 || size >= (int)sizeof listed) {
        for (int fd = getdtablesize() - 1; fd >= lowest; fd--) {
            (void)close(fd); /* most are not open */
        }
        return;
    }
    for (size_t i = 0; i < (size_t)size / sizeof *listed; i++) {
        if (listed[i].proc_fd >= lowest) {
            (void)close(listed[i].proc_fd); /* it is closed whatever this says */
        }
    }
}

void *memrchr(const void *bytes, int wanted, size_t length)
{
    const unsigned char *start = bytes;
    while (length > 0) {
        if (start[--length] == (unsigned char)wanted) {
            return (void *)(start + length);
        }
    }
    return NULL;
}

static int timeout_in_ms(const struct timespec *timeout)
{
    if (timeout == NULL) {
        return -1;
    }
    if (timeout->tv_sec >= INT_MAX / MS_PER_SECOND) {
        return INT_MAX;
    }
    return (int)((timeout->tv_sec * MS_PER_SECOND) + (timeout->tv_nsec / NANOSECONDS_PER_MS));
}

/* Makes `queue` readable at each signal that `mask` lets in, and notes those that came before. */
static bool watch_signals(int queue, const sigset_t *mask, bool *waiting)
{
    for (int number = 1; number < NSIG; number++) {
        const struct kevent watch = {
            .ident = (uintptr_t)number, .filter = EVFILT_SIGNAL, .flags = EV_ADD};
        if (!sigismember(mask, number) && kevent(queue, &watch, 1, NULL, 0, NULL) != 0) {
            return false;
        }
    }
    sigset_t pending;
    if (sigpending(&pending) != 0) {
        return false;
    }
    *waiting = (pending & ~*mask) != 0;
    return true;
}

/* The signals stay blocked during the sleep, so none can slip in ahead of it. */
int ppoll(struct pollfd *sources, size_t count, const struct timespec *timeout,
          const sigset_t *mask)
{
    if (mask == NULL) {
        return poll(sources, (nfds_t)count, timeout_in_ms(timeout));
    }
    bool signalled = false;
    AUTO_CLOSE int queue = kqueue();
    if (queue < 0 || !watch_signals(queue, mask, &signalled)) {
        return -1;
    }
    struct pollfd *all = calloc(count + 1, sizeof *all);
    if (all == NULL) {
        return -1;
    }
    memcpy(all, sources, count * sizeof *all);
    all[count] = (struct pollfd){.fd = queue, .events = POLLIN};
    const int ready = poll(all, (nfds_t)count + 1, signalled ? 0 : timeout_in_ms(timeout));
    const int failure = ready < 0 ? errno : EINTR;
    signalled = signalled || all[count].revents != 0;
    memcpy(sources, all, count * sizeof *all);
    free(all);
    sigset_t before;
    (void)pthread_sigmask(SIG_SETMASK, mask, &before); /* the handlers run here */
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return signalled ? -1 : ready;
}

int renameat2(int from_directory, const char *from, int to_directory, const char *to,
              unsigned flags)
{
    const int result = renameatx_np(from_directory, from, to_directory, to, flags);
    if (result != 0 && errno == ENOTSUP) {
        errno = EINVAL; /* as Linux says of a filesystem that lacks the flag */
    }
    return result;
}
