/* Looks at entries of a hostile tree: by descriptor, a component at a time, through no link. */
#include "engine/base/encoding.h"
#include "engine/base/file.h"
#include "engine/base/platform.h"
#include "engine/changes/changes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

enum { HASH_BLOCK = 16 * 1024 };

int node_open_parent(int root, const char *path, const char **name)
{
    const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    AUTO_CLOSE int directory = fcntl(root, F_DUPFD_CLOEXEC, 0);
    while (directory >= 0) {
        const size_t length = strcspn(path, "/");
        char component[NAME_MAX + 1];
        if (length == 0 || length >= sizeof component) {
            errno = length ? ENAMETOOLONG : EINVAL;
            return -1;
        }
        memcpy(component, path, length);
        component[length] = '\0';
        if (str_equal(component, "..")) {
            errno = EINVAL;
            return -1;
        }
        if (!path[length]) {
            *name = path;
            return fd_take(&directory);
        }
        const int next = openat(directory, component, flags);
        fd_close(&directory);
        directory = next;
        path += length + 1;
    }
    return -1;
}

int node_open_file(const char *root, const char *path)
{
    const char *name = NULL;
    AUTO_CLOSE int top = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSE int parent = top < 0 ? -1 : node_open_parent(top, path, &name);
    if (parent < 0) {
        return -1;
    }
    AUTO_CLOSE int file =
        openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) {
        return -1;
    }
    if (!S_ISREG(status.st_mode)) {
        errno = EINVAL;
        return -1;
    }
    return fd_take(&file);
}

static NodeType type_of(mode_t mode)
{
    switch (mode & S_IFMT) {
    case S_IFREG:
        return NODE_FILE;
    case S_IFDIR:
        return NODE_DIRECTORY;
    case S_IFLNK:
        return NODE_LINK;
    case S_IFIFO:
        return NODE_FIFO;
    case S_IFSOCK:
        return NODE_SOCKET;
    default:
        return NODE_DEVICE;
    }
}

/* A command can set any time, so this saturates. */
static int64_t nanoseconds(struct timespec time)
{
    const int64_t furthest = (INT64_MAX / NS_PER_SECOND) - 1;
    if (time.tv_sec > furthest || time.tv_sec < -furthest) {
        return (time.tv_sec < 0 ? -furthest : furthest) * NS_PER_SECOND;
    }
    return ((int64_t)time.tv_sec * NS_PER_SECOND) + time.tv_nsec;
}

bool node_read(Arena *arena, int directory, const char *name, Node *node)
{
    *node = (Node){0};
    struct stat status;
    if (!platform_stat_entry(directory, name, &status)) {
        return errno == ENOENT;
    }
    *node = (Node){
        .type = type_of(status.st_mode),
        .mode = status.st_mode & NODE_MODE_BITS,
        .size = S_ISREG(status.st_mode) ? status.st_size : 0,
        .inode = (int64_t)status.st_ino,
        .modified_ns = nanoseconds(status.st_mtim),
        .changed_ns = nanoseconds(status.st_ctim),
        .disk_bytes = (int64_t)status.st_blocks * S_BLKSIZE,
    };
    if (node->type != NODE_LINK) {
        return true;
    }
    char link[PATH_MAX];
    const ssize_t length = readlinkat(directory, name, link, sizeof link);
    if (length < 0) {
        return false;
    }
    node->link = str_copy_n(arena, link, (size_t)length);
    return true;
}

bool node_untouched(const Node *then, const Node *now)
{
    return then->type == now->type && then->mode == now->mode && then->size == now->size &&
           then->inode == now->inode && then->modified_ns == now->modified_ns &&
           then->changed_ns == now->changed_ns && str_equal(then->link, now->link);
}

/* The length read, which is short only at the end of the file; or -1. */
static ssize_t read_block(int file, int64_t offset, unsigned char *block)
{
    ssize_t filled = 0;
    while (filled < HASH_BLOCK) {
        const ssize_t got =
            pread(file, block + filled, (size_t)(HASH_BLOCK - filled), offset + filled);
        if (got == 0) {
            break;
        }
        if (got < 0 && errno != EINTR) {
            return -1;
        }
        filled += got < 0 ? 0 : got;
    }
    return filled;
}

/* Hashes each block that is not all zeros with its offset, so that holes make no difference. */
static bool hash_blocks(crypto_generichash_state *state, int file, int64_t size)
{
    unsigned char block[HASH_BLOCK];
    for (int64_t offset = 0; offset < size; offset += HASH_BLOCK) {
        const off_t data = lseek(file, offset, SEEK_DATA);
        if (data < 0 && errno == ENXIO) {
            break;
        }
        if (data > offset) {
            offset = data - (data % HASH_BLOCK);
        }
        const ssize_t length = read_block(file, offset, block);
        if (length <= 0) {
            return length == 0;
        }
        if (block[0] || memcmp(block, block + 1, (size_t)length - 1) != 0) {
            crypto_generichash_update(state, (const unsigned char *)&offset, sizeof offset);
            crypto_generichash_update(state, block, (size_t)length);
        }
        if (size - offset <= HASH_BLOCK) {
            break;
        }
    }
    return true;
}

const char *node_hash(Arena *arena, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0) {
        return NULL;
    }
    const int64_t size = status.st_size;
    unsigned char digest[crypto_generichash_BYTES];
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof digest);
    crypto_generichash_update(&state, (const unsigned char *)&size, sizeof size);
    if (!hash_blocks(&state, file, size)) {
        return NULL;
    }
    crypto_generichash_final(&state, digest, sizeof digest);
    return hex_encode(arena, digest, sizeof digest);
}
