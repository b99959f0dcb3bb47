/* What the rest of the tree expects of a C library, and macOS has under another name or not at all.
 * A macOS build includes this ahead of every source. Calls whose meaning differs between the
 * systems are in platform.h instead. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include <crt_externs.h>

#define environ (*_NSGetEnviron())

#define st_atim st_atimespec
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec

#define O_PATH O_SEARCH                      /* so it opens only directories */
#define CLOCK_REALTIME_COARSE CLOCK_REALTIME /* the clock that stamps files */
#define RENAME_NOREPLACE RENAME_EXCL

#define TEMP_FAILURE_RETRY(call)                                                                   \
    ({                                                                                             \
        __typeof__(call) retried;                                                                  \
        do {                                                                                       \
            retried = (call);                                                                      \
        } while (retried == -1 && errno == EINTR);                                                 \
        retried;                                                                                   \
    })

/* Under names of their own, so that a later macOS may gain them. */
#define closefrom darwin_closefrom
#define dup3 darwin_dup3
#define fsync darwin_fsync
#define memrchr darwin_memrchr
#define pipe2 darwin_pipe2
#define ppoll darwin_ppoll
#define renameat2 darwin_renameat2
#define syncfs darwin_syncfs

/* These two set their flags in a second step, which another thread's fork can come before. */
int pipe2(int ends[2], int flags);
int dup3(int fd, int copy, int flags);

/* These two reach the medium, where macOS's own fsync stops at the drive's cache. */
int fsync(int fd);
int syncfs(int fd);

void closefrom(int lowest);
void *memrchr(const void *bytes, int wanted, size_t length);
int ppoll(struct pollfd *sources, size_t count, const struct timespec *timeout,
          const sigset_t *mask);
int renameat2(int from_directory, const char *from, int to_directory, const char *to,
              unsigned flags);
