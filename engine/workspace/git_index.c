#include "engine/workspace/git_index.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* See gitformat-index(5). */
enum {
    HEADER_SIZE = 12,
    STAT_SIZE = GIT_INDEX_STATUS_SIZE,
    MTIME_OFFSET = 8,
    INODE_OFFSET = 20,
    SIZE_OFFSET = 36,
    SKIP_FLAG = 0x40,
    MOST_LISTED = 4096,
    MOST_SCANNED = 1024 * 1024,
    MODE_OFFSET = 24,
    SHA1_SIZE = 20,
    SHA256_SIZE = 32,
    EXTENDED_FLAG = 0x40,
    PREFIX_VERSION = 4,
    ALIGNMENT = 8,
    EXTENSION_HEADER_SIZE = 8,
    BUFFER_SIZE = 16384,
    LONGEST_COUNTED_NAME = 0xfff,
};

/* Reads in pieces: entries are sorted, so a search ends where its path would be. */
typedef struct {
    int fd;
    size_t next;
    size_t length;
    unsigned char buffer[BUFFER_SIZE];
    size_t hash_size;
    uint32_t version;
    char name[PATH_MAX];
    size_t name_length;
} Index;

static bool fill(Index *index)
{
    if (index->next < index->length) {
        return true;
    }
    const ssize_t length = read(index->fd, index->buffer, sizeof index->buffer);
    index->next = 0;
    index->length = length > 0 ? (size_t)length : 0;
    return length > 0;
}

static bool take(Index *index, void *bytes, size_t count)
{
    for (unsigned char *out = bytes; count;) {
        if (!fill(index)) {
            return false;
        }
        const size_t ready = index->length - index->next;
        const size_t piece = count < ready ? count : ready;
        memcpy(out, index->buffer + index->next, piece);
        index->next += piece;
        out += piece;
        count -= piece;
    }
    return true;
}

static uint32_t big_endian(const unsigned char *bytes)
{
    return (uint32_t)bytes[0] << 24U | (uint32_t)bytes[1] << 16U | (uint32_t)bytes[2] << 8U |
           bytes[3];
}

/* Version 4 says how much of the previous name to drop. */
static bool drop_suffix(Index *index)
{
    size_t dropped = 0;
    for (unsigned char byte = 0; dropped < PATH_MAX && take(index, &byte, 1); dropped++) {
        dropped = dropped << 7U | (byte & 0x7fU);
        if (byte < 0x80) {
            const bool fits = dropped <= index->name_length;
            index->name_length -= fits ? dropped : 0;
            return fits;
        }
    }
    return false;
}

static bool take_name(Index *index)
{
    while (index->name_length < sizeof index->name && fill(index)) {
        const unsigned char *start = index->buffer + index->next;
        const size_t ready = index->length - index->next;
        const size_t room = sizeof index->name - index->name_length;
        const size_t most = ready < room ? ready : room;
        const unsigned char *end = memchr(start, '\0', most);
        const size_t piece = end ? (size_t)(end - start) + 1 : most;
        memcpy(index->name + index->name_length, start, piece);
        index->next += piece;
        index->name_length += end ? piece - 1 : piece;
        if (end) {
            return true;
        }
    }
    return false;
}

/* `flags` are the two bytes that follow an entry's hash. */
static bool counts_name(const unsigned char *flags, size_t length)
{
    const size_t counted = ((size_t)flags[0] << 8U | flags[1]) & LONGEST_COUNTED_NAME;
    return counted == (length < LONGEST_COUNTED_NAME ? length : LONGEST_COUNTED_NAME);
}

static bool take_entry(Index *index, GitIndexEntry *entry)
{
    unsigned char fixed[STAT_SIZE + SHA256_SIZE + 2] = {0};
    size_t size = STAT_SIZE + index->hash_size + 2;
    if (!take(index, fixed, size)) {
        return false;
    }
    entry->mode = big_endian(fixed + MODE_OFFSET);
    memcpy(entry->status, fixed, STAT_SIZE);
    memcpy(entry->hash, fixed + STAT_SIZE, index->hash_size);
    const unsigned char *flags = fixed + size - 2;
    if (flags[0] & EXTENDED_FLAG) {
        size += 2;
        if (!take(index, fixed, 2)) {
            return false;
        }
        entry->is_skipped = fixed[0] & SKIP_FLAG;
    }
    if (index->version == PREFIX_VERSION) {
        return drop_suffix(index) && take_name(index) && counts_name(flags, index->name_length);
    }
    index->name_length = 0;
    return take_name(index) && counts_name(flags, index->name_length) &&
           take(index, fixed, ALIGNMENT - 1 - (size + index->name_length) % ALIGNMENT);
}

/* A split index keeps most entries in a second file. */
static bool has_shared_index(Arena *arena, const char *git_directory)
{
    Strings names = {0};
    Error ignored;
    const bool listed = directory_list(arena, git_directory, &names, &ignored);
    for (size_t i = 0; listed && i < names.count; i++) {
        if (str_starts_with(names.items[i], "sharedindex.")) {
            return true;
        }
    }
    return false;
}

/* The second file's name, from the extension that follows the entries, or NULL. */
static const char *take_shared_name(Arena *arena, Index *index)
{
    unsigned char link[EXTENSION_HEADER_SIZE + SHA256_SIZE] = {0};
    char hex[2 * SHA256_SIZE + 1];
    if (!take(index, link, EXTENSION_HEADER_SIZE + index->hash_size) ||
        memcmp(link, "link", strlen("link")) != 0) {
        return NULL;
    }
    sodium_bin2hex(hex, sizeof hex, link + EXTENSION_HEADER_SIZE, index->hash_size);
    return str_format(arena, "sharedindex.%s", hex);
}

static int compare_name(const char *name, const char *path)
{
    const size_t length = strlen(path);
    return strncmp(name, path, length && path[length - 1] == '/' ? length : length + 1);
}

static bool take_header(Index *index, uint32_t *count)
{
    unsigned char header[HEADER_SIZE] = {0};
    if (index->fd < 0 || !take(index, header, sizeof header)) {
        return false;
    }
    index->version = big_endian(header + 4);
    *count = big_endian(header + 8);
    return memcmp(header, "DIRC", strlen("DIRC")) == 0;
}

/* With `shared`, it reads to the end for the name of a split index's second file. */
static void search_file(Arena *arena, const char *file, size_t hash_size, const Strings *paths,
                        bool *tracked, const char **shared)
{
    AUTO_CLOSE int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW);
    Index index = {.fd = fd, .hash_size = hash_size};
    uint32_t left = 0;
    if (!take_header(&index, &left)) {
        return;
    }
    size_t next = 0;
    for (; left && (shared || next < paths->count); left--) {
        GitIndexEntry entry = {0};
        if (!take_entry(&index, &entry)) {
            return;
        }
        for (; next < paths->count; next++) {
            const int order = compare_name(index.name, paths->items[next]);
            if (order < 0) {
                break;
            }
            tracked[next] |= order == 0 && S_ISREG(entry.mode);
        }
    }
    if (shared) {
        *shared = take_shared_name(arena, &index);
    }
}

bool *git_index_tracks_each(Arena *arena, const char *git_directory, const Strings *paths)
{
    /* The index does not say which hash it uses. Read with the wrong size, it has no such name. */
    static const size_t HASH_SIZES[] = {SHA1_SIZE, SHA256_SIZE};
    bool *tracked = arena_array(arena, paths->count + 1, sizeof *tracked);
    const char *file = path_join(arena, git_directory, "index");
    const bool is_split = has_shared_index(arena, git_directory);
    for (size_t i = 0; i < COUNT_OF(HASH_SIZES); i++) {
        const char *shared = NULL;
        search_file(arena, file, HASH_SIZES[i], paths, tracked, is_split ? &shared : NULL);
        if (shared) {
            search_file(arena, path_join(arena, git_directory, shared), HASH_SIZES[i], paths,
                        tracked, NULL);
        }
    }
    return tracked;
}

bool git_index_tracks(Arena *arena, const char *git_directory, const char *path)
{
    const Strings paths = STRINGS(arena, path);
    return git_index_tracks_each(arena, git_directory, &paths)[0];
}

bool git_index_list(Arena *arena, const char *git_directory, size_t hash_size,
                    bool (*wants)(const void *context, const char *path), const void *context,
                    GitIndexEntries *entries, size_t *scanned)
{
    AUTO_CLOSE int fd = open(path_join(arena, git_directory, "index"),
                             O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW);
    Index index = {.fd = fd, .hash_size = hash_size};
    uint32_t count = 0;
    if (!take_header(&index, &count) || count > MOST_SCANNED) {
        return false;
    }
    for (*scanned = 0; *scanned < count; ++*scanned) {
        GitIndexEntry entry = {0};
        if (!take_entry(&index, &entry) || entries->count > MOST_LISTED) {
            return false;
        }
        if (wants(context, index.name)) {
            entry.path = str_copy(arena, index.name);
            VECTOR_PUSH(arena, entries, entry);
        }
    }
    return !take_shared_name(arena, &index);
}

bool git_index_entry_is_fresh(const GitIndexEntry *entry, const struct stat *status)
{
    return big_endian(entry->status) == (uint32_t)status->st_ctim.tv_sec &&
           big_endian(entry->status + MTIME_OFFSET) == (uint32_t)status->st_mtim.tv_sec &&
           big_endian(entry->status + MTIME_OFFSET + 4) == (uint32_t)status->st_mtim.tv_nsec &&
           big_endian(entry->status + INODE_OFFSET) == (uint32_t)status->st_ino &&
           big_endian(entry->status + SIZE_OFFSET) == (uint32_t)status->st_size;
}
