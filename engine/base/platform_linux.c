#include "engine/base/platform.h"

#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <malloc.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Positions in /proc/PID/stat, counted from the field after the name. */
enum { PARENT_FIELD = 1, START_TIME_FIELD = 19 };
enum { LARGEST_STAT = 4096, LARGEST_ARGV = 8 << 20, LARGEST_ATTRIBUTE = 64 * 1024 };

static const char OWN_LINK[] = "/proc/self/exe";

/* The link works even after the file is replaced. */
const char *platform_own_program(char room[PATH_MAX])
{
    return memcpy(room, OWN_LINK, sizeof OWN_LINK);
}

bool platform_own_path(char path[PATH_MAX])
{
    const ssize_t length = readlink(OWN_LINK, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool platform_tie_to_parent(int number, Tie *tie)
{
    (void)tie; /* the kernel keeps it */
    return prctl(PR_SET_PDEATHSIG, number) == 0;
}

bool platform_untie(const Tie *tie)
{
    (void)tie;
    return prctl(PR_SET_PDEATHSIG, 0) == 0;
}

bool platform_adopt_orphans(void)
{
    return prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

bool platform_name_process(const char *name)
{
    return prctl(PR_SET_NAME, name) == 0;
}

bool platform_hide_memory(void)
{
    return prctl(PR_SET_DUMPABLE, 0) == 0;
}

bool platform_keep_from_children(void *mapping, size_t size)
{
    return madvise(mapping, size, MADV_DONTFORK) == 0;
}

static bool allow_calls(scmp_filter_ctx filter)
{
    const int plain[] = {SCMP_SYS(exit_group), SCMP_SYS(brk), SCMP_SYS(munmap),
                         SCMP_SYS(clock_gettime), SCMP_SYS(gettimeofday)};
    /* The heap of any thread but the first grows by mprotect. */
    const int mapping[] = {SCMP_SYS(mmap), SCMP_SYS(mmap2), SCMP_SYS(mprotect)};
    bool added = true;
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        added = added && seccomp_rule_add(filter, SCMP_ACT_ALLOW, plain[i], 0) == 0;
    }
    for (size_t i = 0; i < COUNT_OF(mapping); i++) {
        added = added && seccomp_rule_add(filter, SCMP_ACT_ALLOW, mapping[i], 1,
                                          SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)) == 0;
    }
    for (scmp_datum_t fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        added = added && seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(write), 1,
                                          SCMP_A0(SCMP_CMP_EQ, fd)) == 0;
    }
    /* pthread_once() wakes whoever may be waiting, and aborts if it cannot. */
    added = added && seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(futex), 1,
                                      SCMP_A1(SCMP_CMP_EQ, FUTEX_WAKE_PRIVATE)) == 0;
    /* Reading it is harmless, and AddressSanitizer does so before a call that never returns. */
    return added && seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(sigaltstack), 1,
                                     SCMP_A0(SCMP_CMP_EQ, 0)) == 0;
}

/* Other calls fail and do not kill, since the C library looks for time zones and character sets.
 * Loading the filter sets no_new_privs. */
bool platform_confine(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    if (!filter) {
        return false;
    }
    const bool loaded = allow_calls(filter) && seccomp_load(filter) == 0;
    seccomp_release(filter);
    return loaded;
}

bool platform_mapped_bytes(Arena *arena, size_t *bytes)
{
    Text sizes = text_new(arena);
    int64_t pages = 0;
    if (!file_read("/proc/self/statm", LARGEST_STAT, &sizes, &(Error){0}) ||
        !str_to_number(str_copy_n(arena, text_string(&sizes), strcspn(text_string(&sizes), " ")),
                       &pages)) {
        return false;
    }
    *bytes = (size_t)pages * (size_t)getpagesize();
    return true;
}

bool platform_describe_process(Arena *arena, int64_t pid, Process *process)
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

bool platform_process_arguments(Arena *arena, int64_t pid, Strings *arguments)
{
    Text words = text_new(arena);
    Error unreadable;
    if (!file_read(str_format(arena, "/proc/%d/cmdline", (int)pid), LARGEST_ARGV, &words,
                   &unreadable)) {
        return false;
    }
    for (size_t at = 0; at < words.length; at += strlen(words.bytes + at) + 1) {
        strings_push(arena, arguments, words.bytes + at);
    }
    return true;
}

bool platform_take_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    return sigtimedwait(&only, NULL, &(struct timespec){0}) == number;
}

int64_t platform_fifo_check_ms(void)
{
    return -1;
}

int platform_unnamed_file(const char *label)
{
    return memfd_create(label, MFD_CLOEXEC);
}

enum { DESCRIPTOR_LINK_SIZE = sizeof "/proc/self/fd/-2147483648" };

static const char *descriptor_link(int fd, char room[DESCRIPTOR_LINK_SIZE])
{
    (void)snprintf(room, DESCRIPTOR_LINK_SIZE, "/proc/self/fd/%d", fd); /* any number fits */
    return room;
}

int platform_nameable_file(int directory, const char *path, mode_t mode)
{
    char room[DESCRIPTOR_LINK_SIZE];
    AUTO_CLOSE int fd = openat(directory, path, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    return fd >= 0 && access(descriptor_link(fd, room), F_OK) == 0 ? fd_take(&fd) : -1;
}

bool platform_name_file(int fd, int directory, const char *name)
{
    char room[DESCRIPTOR_LINK_SIZE];
    return linkat(AT_FDCWD, descriptor_link(fd, room), directory, name, AT_SYMLINK_FOLLOW) == 0;
}

bool platform_stat_entry(int directory, const char *name, struct stat *status)
{
    const int itself = str_equal(name, ".") ? AT_EMPTY_PATH : 0;
    return fstatat(directory, itself ? "" : name, status, AT_SYMLINK_NOFOLLOW | itself) == 0;
}

ssize_t platform_attribute(int fd, const char *name, void *value, size_t size)
{
    return fgetxattr(fd, name, value, size);
}

/* The owner's own attributes and the ACL, as far as the target's filesystem has them. */
bool platform_copy_attributes(int source, int target)
{
    char names[LARGEST_ATTRIBUTE];
    char value[LARGEST_ATTRIBUTE];
    const ssize_t total = flistxattr(source, names, sizeof names);
    for (ssize_t at = 0; at < total; at += (ssize_t)strlen(names + at) + 1) {
        const char *name = names + at;
        const bool wanted =
            str_equal(name, "system.posix_acl_access") ||
            (str_starts_with(name, "user.") && !str_starts_with(name, "user.overlay."));
        const ssize_t length = wanted ? fgetxattr(source, name, value, sizeof value) : -1;
        if (length >= 0 && fsetxattr(target, name, value, (size_t)length, 0) != 0 &&
            errno != ENOTSUP) {
            return false;
        }
    }
    return true;
}

size_t platform_block_size(void *block)
{
    return malloc_usable_size(block);
}
