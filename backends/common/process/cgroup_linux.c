#include "backends/common/process/cgroup.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* pids.max counts threads, so it is only a backstop: the samples count processes. */
enum { THREAD_ALLOWANCE = 4096, SETTING_LIMIT = 16 * 1024 };

static const char MOUNT[] = "/sys/fs/cgroup";
static const char NAME_PREFIX[] = "bailiff-";

/* Empty when it cannot be read. */
static const char *read_setting(Arena *arena, const char *directory, const char *name)
{
    Text content = text_new(arena);
    AUTO_CLOSE int fd = open(path_join(arena, directory, name), O_RDONLY | O_CLOEXEC);
    return fd >= 0 && fd_read_all(fd, SETTING_LIMIT, &content) ? text_string(&content) : "";
}

static bool write_setting(const Cgroup *cgroup, const char *name, const char *value)
{
    AUTO_CLOSE int fd = openat(cgroup->directory, name, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && fd_write_all(fd, value, strlen(value));
}

/* Root owns the whole tree, so for root only systemd's mark counts. */
static bool is_delegated(const char *directory)
{
    struct stat status;
    char mark = '0';
    return stat(directory, &status) == 0 && status.st_uid == geteuid() &&
           (geteuid() != 0 || (getxattr(directory, "user.delegate", &mark, 1) == 1 && mark == '1'));
}

const char *cgroup_delegated_parent(Arena *arena, const char *mount, const char *membership)
{
    if (!str_starts_with(membership, "0::/") || strstr(membership, "/..") != NULL) {
        return NULL; /* version 1 is in use, or the cgroup is out of sight */
    }
    const char *below = str_trim(arena, membership + strlen("0::/"));
    const char *own = path_join(arena, mount, below);
    /* A cgroup with processes can have no limited children, so the run's is a sibling. That must
     * not be a way out of a limit that the owner put on this one. */
    const char *parent = path_parent(arena, own);
    bool usable = *below != '\0' && is_delegated(parent) &&
                  str_equal(read_setting(arena, own, "memory.max"), "max\n");
    return usable ? parent : NULL;
}

static void remove_abandoned(Arena *arena, const char *parent)
{
    Strings names = {0};
    Error ignored;
    if (!directory_list(arena, parent, &names, &ignored)) {
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        int64_t owner = 0;
        if (str_starts_with(names.items[i], NAME_PREFIX) &&
            str_to_number(names.items[i] + strlen(NAME_PREFIX), &owner) && owner <= INT32_MAX &&
            (owner == gettid() || (kill((pid_t)owner, 0) != 0 && errno == ESRCH))) {
            (void)rmdir(path_join(arena, parent, names.items[i])); /* refused while in use */
        }
    }
}

static bool set_limits(Arena *arena, const Cgroup *cgroup, const Capabilities *limits)
{
    if (!write_setting(cgroup, "memory.max",
                       str_format(arena, "%" PRId64 "M", limits->memory_mb)) ||
        !write_setting(cgroup, "memory.oom.group", "1")) {
        return false;
    }
    /* These two exist only with swap accounting and the pids controller. Sampling covers both. */
    (void)write_setting(cgroup, "memory.swap.max", "0");
    if (limits->max_processes > 0) {
        (void)write_setting(
            cgroup, "pids.max",
            str_format(arena, "%" PRId64, limits->max_processes + THREAD_ALLOWANCE));
    }
    return true;
}

Cgroup cgroup_create(Arena *arena, const Capabilities *limits)
{
    Cgroup cgroup = {.directory = -1};
    const char *parent =
        cgroup_delegated_parent(arena, MOUNT, read_setting(arena, "/proc/self", "cgroup"));
    if (parent == NULL || limits->memory_mb <= 0) {
        return cgroup;
    }
    remove_abandoned(arena, parent);
    const char *path = str_format(arena, "%s/%s%d", parent, NAME_PREFIX, gettid());
    if (mkdir(path, PRIVATE_DIRECTORY_MODE) != 0) {
        return cgroup;
    }
    cgroup = (Cgroup){path, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (!set_limits(arena, &cgroup, limits)) {
        cgroup_remove(&cgroup);
    }
    return cgroup;
}

bool cgroup_ran_out_of_memory(Arena *arena, const Cgroup *cgroup)
{
    if (cgroup->directory < 0) {
        return false;
    }
    const char *events = read_setting(arena, cgroup->path, "memory.events");
    return strstr(events, "\noom_kill ") != NULL && strstr(events, "\noom_kill 0\n") == NULL;
}

void cgroup_remove(Cgroup *cgroup)
{
    fd_close(&cgroup->directory);
    if (cgroup->path != NULL) {
        (void)rmdir(cgroup->path); /* see the header */
    }
    cgroup->path = NULL;
}
