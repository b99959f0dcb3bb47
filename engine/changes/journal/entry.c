#include "engine/changes/journal/entry.h"

#include "engine/base/file.h"
#include "engine/base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 65536, /* also the most that a list of attributes, or one's value, can take */
    READ_FLAGS = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
};

Entry entry_open(int root, const char *path)
{
    Entry entry = {.name = path};
    entry.directory = node_open_parent(root, path, &entry.name);
    return entry;
}

void entry_close(Entry *entry)
{
    fd_close(&entry->directory);
}

int entry_open_root(const char *absolute)
{
    AUTO_CLOSE int top = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
    AUTO_ENTRY Entry entry = entry_open(top, absolute[1] ? absolute + 1 : ".");
    return entry.directory < 0 ? -1 : openat(entry.directory, entry.name, READ_FLAGS | O_DIRECTORY);
}

bool entry_read(Arena *arena, Entry entry, Version *version)
{
    *version = (Version){0};
    if (entry.directory < 0) {
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
    }
    struct stat status;
    if (fstatat(entry.directory, entry.name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return errno == ENOENT;
    }
    version->owner = status.st_uid;
    version->group = status.st_gid;
    return node_read(arena, entry.directory, entry.name, &version->node);
}

bool entry_exists(Entry entry)
{
    struct stat status;
    return fstatat(entry.directory, entry.name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static int open_file(Entry entry)
{
    AUTO_CLOSE int fd = openat(entry.directory, entry.name, READ_FLAGS);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        return -1;
    }
    errno = EINVAL;
    return S_ISREG(status.st_mode) ? fd_take(&fd) : -1;
}

const char *entry_hash(Arena *arena, Entry entry)
{
    AUTO_CLOSE int fd = open_file(entry);
    return fd < 0 ? NULL : node_hash(arena, fd);
}

bool entry_matches(Arena *arena, Entry entry, const Node *now, const Node *expected)
{
    if (now->type != expected->type || now->mode != expected->mode) {
        return false;
    }
    if (now->type != NODE_FILE) {
        return str_equal(now->link, expected->link);
    }
    if (now->size != expected->size) {
        return false;
    }
    if (node_untouched(expected, now)) {
        return true;
    }
    const char *hash = expected->hash ? entry_hash(arena, entry) : NULL;
    return hash ? str_equal(hash, expected->hash) : now->modified_ns == expected->modified_ns;
}

bool entry_list(Arena *arena, Entry entry, Strings *names)
{
    return directory_read(arena, openat(entry.directory, entry.name, READ_FLAGS | O_DIRECTORY),
                          names);
}

bool entry_move(Entry from, Entry to)
{
    if (renameat2(from.directory, from.name, to.directory, to.name, RENAME_NOREPLACE) == 0) {
        return true;
    }
    if (errno != EINVAL) {
        return false;
    }
    /* Network filesystems lack the flag. */
    if (entry_exists(to)) {
        errno = EEXIST;
        return false;
    }
    return renameat(from.directory, from.name, to.directory, to.name) == 0;
}

bool entry_link(Entry from, Entry to)
{
    return linkat(from.directory, from.name, to.directory, to.name, 0) == 0;
}

bool entry_set_mode(Entry entry, unsigned mode)
{
    return fchmodat(entry.directory, entry.name, (mode_t)mode, AT_SYMLINK_NOFOLLOW) == 0;
}

bool entry_set_time(Entry entry, int64_t modified_ns)
{
    const int64_t fraction = (modified_ns % NS_PER_SECOND + NS_PER_SECOND) % NS_PER_SECOND;
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                                     {(modified_ns - fraction) / NS_PER_SECOND, fraction}};
    return utimensat(entry.directory, entry.name, times, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Also one that its owner has made unreadable, which it is again afterwards. */
static int open_source(Entry entry)
{
    AUTO_CLOSE int fd = open_file(entry);
    struct stat status;
    if (fd >= 0 || errno != EACCES ||
        fstatat(entry.directory, entry.name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !entry_set_mode(entry, (status.st_mode & ALLPERMS) | S_IRUSR)) {
        return fd_take(&fd);
    }
    fd = open_file(entry);
    return entry_set_mode(entry, status.st_mode & ALLPERMS) ? fd_take(&fd) : -1;
}

static bool copy_range(int source, int target, off_t start, off_t end)
{
    char chunk[CHUNK_SIZE];
    if (lseek(target, start, SEEK_SET) < 0) {
        return false;
    }
    while (start < end) {
        const size_t wanted = end - start < CHUNK_SIZE ? (size_t)(end - start) : CHUNK_SIZE;
        const ssize_t length = pread(source, chunk, wanted, start);
        if (length <= 0 || !fd_write_all(target, chunk, (size_t)length)) {
            return length == 0;
        }
        start += length;
    }
    return true;
}

/* Holes stay holes. */
static bool copy_content(int source, int target)
{
    off_t end = 0;
    for (off_t start; (start = lseek(source, end, SEEK_DATA)) >= 0;) {
        end = lseek(source, start, SEEK_HOLE);
        if (end < 0 || !copy_range(source, target, start, end)) {
            return false;
        }
    }
    const off_t size = errno == ENXIO ? lseek(source, 0, SEEK_END) : -1;
    return size >= 0 && (size == end || ftruncate(target, size) == 0);
}

static bool create_file(Entry entry, Entry from)
{
    AUTO_CLOSE int source = open_source(from);
    if (source < 0) {
        return false;
    }
    AUTO_CLOSE int target = openat(entry.directory, entry.name,
                                   O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE_MODE);
    return target >= 0 && copy_content(source, target) && platform_copy_attributes(source, target);
}

static bool create_node(Entry entry, const Node *node, Entry source)
{
    switch (node->type) {
    case NODE_FILE:
        return create_file(entry, source);
    case NODE_DIRECTORY:
        return mkdirat(entry.directory, entry.name, PRIVATE_DIRECTORY_MODE) == 0;
    case NODE_LINK:
        return symlinkat(node->link, entry.directory, entry.name) == 0;
    case NODE_FIFO:
        return mknodat(entry.directory, entry.name, S_IFIFO, 0) == 0;
    case NODE_SOCKET:
        return mknodat(entry.directory, entry.name, S_IFSOCK, 0) == 0;
    case NODE_NONE:
    case NODE_DEVICE:
        break;
    }
    errno = ENOTSUP;
    return false;
}

bool entry_create(Entry entry, const Version *version, Entry source)
{
    const Node *node = &version->node;
    if (!create_node(entry, node, source)) {
        return false;
    }
    unsigned mode = node->type == NODE_DIRECTORY ? node->mode | S_IRWXU : node->mode;
    if (fchownat(entry.directory, entry.name, version->owner, version->group,
                 AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno != EPERM && errno != EINVAL) {
            return false;
        }
        /* It stays ours, and so must not run with our rights. */
        mode &= node->type == NODE_FILE ? ACCESSPERMS : ALLPERMS;
    }
    return (node->type == NODE_LINK || entry_set_mode(entry, mode)) &&
           entry_set_time(entry, node->modified_ns);
}
