#include "backends/linux/guard/authorship.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <time.h>

enum { SHORTEST_PAUSE_MS = 2, BUSY_PAUSE_MS = 8, LONGEST_PAUSE_MS = 100 };

static int64_t in_ns(int64_t seconds, int64_t nanoseconds)
{
    return seconds * MS_PER_SECOND * NS_PER_MS + nanoseconds;
}

/* Files are stamped from a coarser clock, which is never ahead of this one. */
static int64_t file_clock_ns(void)
{
    struct timespec now;
    return clock_gettime(CLOCK_REALTIME, &now) == 0 ? in_ns(now.tv_sec, now.tv_nsec) : INT64_MAX;
}

Authorship authorship_begin(void)
{
    return (Authorship){.last.is_known = true,
                        .quiet_since_ns = file_clock_ns(),
                        .sampled_at_ms = clock_steady_ms(),
                        .pause_ms = SHORTEST_PAUSE_MS};
}

bool authorship_was_idle(const Authorship *authorship, Activity now)
{
    return now.is_known && now.cpu_ns == authorship->last.cpu_ns;
}

bool authorship_wrote_nothing(const Authorship *authorship, Activity now)
{
    return now.is_known && now.written_bytes == authorship->last.written_bytes;
}

void authorship_advance(Authorship *authorship, Activity now)
{
    const bool is_quiet = authorship_wrote_nothing(authorship, now);
    const int64_t longer = 2 * authorship->pause_ms;
    authorship->sampled_at_ms = clock_steady_ms();
    authorship->pause_ms = longer < LONGEST_PAUSE_MS ? longer : LONGEST_PAUSE_MS;
    if (is_quiet) {
        authorship->pause_ms = SHORTEST_PAUSE_MS;
    } else if (now.is_known) {
        authorship->quiet_since_ns = file_clock_ns();
    }
    authorship->last = now.is_known ? now : authorship->last;
}

/* Where the filesystem can share blocks, cp fills a file without writing. */
static bool is_clone(int file)
{
    union {
        struct fiemap map;
        char room[sizeof(struct fiemap) + sizeof(struct fiemap_extent)];
    } first = {.map = {.fm_length = 1, .fm_extent_count = 1}};
    return ioctl(file, FS_IOC_FIEMAP, &first.map) == 0 && first.map.fm_mapped_extents &&
           (first.map.fm_extents[0].fe_flags &
            (FIEMAP_EXTENT_SHARED | FIEMAP_EXTENT_DATA_INLINE)) &&
           (first.map.fm_extents[0].fe_flags & FIEMAP_EXTENT_DELALLOC) == 0;
}

bool authorship_is_hosts(const Authorship *authorship, Activity now, const char *path)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct statx status;
    if (file < 0 || !authorship_wrote_nothing(authorship, now) ||
        statx(file, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status) != 0) {
        return false;
    }
    const struct statx_timestamp made =
        status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_mtime;
    return S_ISREG(status.stx_mode) && status.stx_size > 0 &&
           in_ns(made.tv_sec, made.tv_nsec) >= authorship->quiet_since_ns && !is_clone(file);
}

bool authorship_is_busy(const Authorship *authorship)
{
    return authorship->pause_ms > BUSY_PAUSE_MS;
}
