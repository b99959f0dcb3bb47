#include "engine/workspace/git_objects.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MOST_WORK = 256 * 1024 * 1024,
    LARGEST_OBJECT = 8 * 1024 * 1024,
    DEEPEST_DELTA = 256,
    MOST_PACKS = 512,
    MOST_DIRECTORIES = 8,
    CHUNK = 4096, /* also what opening a file counts as */
    SHORTEST_ABBREVIATION = 4,
};

/* See gitformat-pack(5). */
enum {
    LONGEST_HASH = 32,
    LONGEST_HEADER = 64,
    FANOUT_AT = 8,
    NAMES_AT = FANOUT_AT + 256 * 4,
    OFFSET_DELTA = 6,
    REF_DELTA = 7,
    MORE = 0x80,
    DEFAULT_COPY = 0x10000,
};

static const char DIGITS[] = "0123456789abcdef";

typedef struct {
    const unsigned char *at;
    const unsigned char *end;
    bool failed;
} Cursor;

bool git_objects_spend(const GitObjects *objects, size_t bytes)
{
    *objects->spent += *objects->spent < MOST_WORK ? bytes : 0;
    return *objects->spent < MOST_WORK;
}

const char *git_id_parse(Arena *arena, const GitObjects *objects, const char *text)
{
    const size_t length = 2 * objects->hash_size;
    return text && strspn(text, DIGITS) == length ? str_copy_n(arena, text, length) : NULL;
}

const char *git_id_format(Arena *arena, const void *hash, size_t hash_size)
{
    return sodium_bin2hex(arena_buffer(arena, 2 * hash_size + 1), 2 * hash_size + 1, hash,
                          hash_size);
}

static Strings list(Arena *arena, const GitObjects *objects, const char *directory)
{
    Strings names = {0};
    Error unlisted;
    return git_objects_spend(objects, CHUNK) &&
                   directory_list(arena, directory, &names, &unlisted) &&
                   git_objects_spend(objects, names.count * LONGEST_HEADER)
               ? names
               : (Strings){0};
}

GitObjects git_objects_open(Arena *arena, const char *git_common, size_t hash_size, size_t *spent)
{
    GitObjects objects = {.hash_size = hash_size};
    objects.spent = spent;
    strings_push(arena, &objects.directories, path_join(arena, git_common, "objects"));
    for (size_t i = 0; i < objects.directories.count; i++) {
        const char *directory = objects.directories.items[i];
        const Strings names = list(arena, &objects, path_join(arena, directory, "pack"));
        for (size_t k = 0; k < names.count && objects.packs.count < MOST_PACKS; k++) {
            if (str_ends_with(names.items[k], ".idx")) {
                strings_pushf(arena, &objects.packs, "%s/pack/%.*s", directory,
                              (int)(strlen(names.items[k]) - strlen(".idx")), names.items[k]);
            }
        }
        Text text = text_new(arena);
        Error none;
        if (file_read(path_join(arena, directory, "info/alternates"), CHUNK, &text, &none)) {
            const Strings lines = strings_split(arena, text_string(&text), '\n');
            for (size_t k = 0; k < lines.count && objects.directories.count < MOST_DIRECTORIES;
                 k++) {
                strings_push(arena, &objects.directories,
                             path_join(arena, directory, lines.items[k]));
            }
        }
    }
    return objects;
}

/* Whatever is no regular file then fails at pread(). */
static int open_file(const GitObjects *objects, const char *path)
{
    return git_objects_spend(objects, CHUNK)
               ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW)
               : -1;
}

static size_t read_at(int fd, uint64_t offset, void *bytes, size_t size)
{
    const ssize_t length = offset < INT64_MAX / 2 ? pread(fd, bytes, size, (off_t)offset) : -1;
    return length > 0 ? (size_t)length : 0;
}

/* Big-endian, and 0 past the file's end. */
static uint64_t number_at(int fd, uint64_t offset, size_t size)
{
    unsigned char bytes[sizeof(uint64_t)];
    const size_t length = read_at(fd, offset, bytes, size);
    uint64_t number = 0;
    for (size_t i = 0; length == size && i < size; i++) {
        number = number << 8U | bytes[i];
    }
    return number;
}

/* The first `size` bytes of the stream at `offset`, or as many as it has, and a NUL. */
static Text inflate_at(Arena *arena, const GitObjects *objects, int fd, uint64_t offset,
                       uint64_t size)
{
    if (size > LARGEST_OBJECT || !git_objects_spend(objects, size)) {
        return (Text){0};
    }
    char *bytes = arena_buffer(arena, size + 1);
    z_stream stream = {.next_out = (Bytef *)bytes, .avail_out = (uInt)size};
    unsigned char chunk[CHUNK];
    int status = inflateInit(&stream);
    while (status == Z_OK && stream.avail_out && git_objects_spend(objects, CHUNK / 4)) {
        stream.next_in = chunk;
        stream.avail_in = (uInt)read_at(fd, offset + stream.total_in, chunk, sizeof chunk);
        status = inflate(&stream, Z_NO_FLUSH);
    }
    const size_t length = size - stream.avail_out;
    bytes[length] = '\0';
    return inflateEnd(&stream) == Z_OK ? (Text){.bytes = bytes, .length = length} : (Text){0};
}

static GitObject read_loose(Arena *arena, const GitObjects *objects, const char *path)
{
    static const char *const TYPES[] = {"commit", "tree", "blob", "tag", NULL};
    AUTO_CLOSE int fd = open_file(objects, path);
    const Text start = fd < 0 ? (Text){0} : inflate_at(arena, objects, fd, 0, LONGEST_HEADER);
    const char *header = text_string(&start);
    const char *space = strchr(header, ' ');
    int64_t size = 0;
    if (!space || !str_to_number(space + 1, &size)) {
        return (GitObject){0};
    }
    const int type = str_index(TYPES, str_copy_n(arena, header, (size_t)(space - header)));
    const size_t skipped = strlen(header) + 1;
    const Text whole = inflate_at(arena, objects, fd, 0, skipped + (uint64_t)size);
    return whole.length == skipped + (uint64_t)size
               ? (GitObject){(GitType)(type + 1), whole.bytes + skipped, (size_t)size}
               : (GitObject){0};
}

/* A pack's index, of version 2. */
typedef struct {
    int fd;
    size_t hash_size;
    uint64_t count;
} PackIndex;

static PackIndex index_of(int fd, size_t hash_size)
{
    static const uint64_t SIGNATURE = 0xff744f6300000002;
    const bool is_known = fd >= 0 && number_at(fd, 0, FANOUT_AT) == SIGNATURE;
    return (PackIndex){fd, hash_size, is_known ? number_at(fd, NAMES_AT - 4, 4) : 0};
}

/* How the id at a position compares with `digits`, of which it may have more. */
static int compare_at(const PackIndex *index, uint64_t position, const char *digits, char *id)
{
    unsigned char hash[LONGEST_HASH];
    if (position >= index->count || read_at(index->fd, NAMES_AT + position * index->hash_size, hash,
                                            index->hash_size) != index->hash_size) {
        return 1;
    }
    return strncmp(sodium_bin2hex(id, 2 * LONGEST_HASH + 1, hash, index->hash_size), digits,
                   strlen(digits));
}

static uint64_t first_not_below(const PackIndex *index, const char *digits)
{
    char id[2 * LONGEST_HASH + 1];
    uint64_t low = 0;
    for (uint64_t high = index->count; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        if (compare_at(index, middle, digits, id) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* 0 when the pack lacks the object. */
static uint64_t offset_in(Arena *arena, const GitObjects *objects, const char *pack, const char *id)
{
    static const uint64_t LARGE = 0x80000000;
    AUTO_CLOSE int fd = open_file(objects, str_format(arena, "%s.idx", pack));
    const PackIndex index = index_of(fd, objects->hash_size);
    const uint64_t position = first_not_below(&index, id);
    char found[2 * LONGEST_HASH + 1];
    if (compare_at(&index, position, id, found) != 0) {
        return 0;
    }
    const uint64_t offsets = NAMES_AT + index.count * (index.hash_size + 4);
    const uint64_t offset = number_at(fd, offsets + 4 * position, 4);
    return offset < LARGE ? offset
                          : number_at(fd, offsets + 4 * index.count + 8 * (offset - LARGE), 8);
}

static unsigned take_byte(Cursor *cursor)
{
    cursor->failed |= cursor->at == cursor->end;
    return cursor->failed ? 0 : *cursor->at++;
}

/* Seven bits a byte, the lowest first. */
static uint64_t take_size(Cursor *cursor)
{
    uint64_t size = 0;
    for (unsigned shift = 0, byte = MORE; byte >= MORE && !cursor->failed; shift += 7) {
        byte = take_byte(cursor);
        size |= (uint64_t)(byte % MORE) << shift;
        cursor->failed |= shift > 32;
    }
    return size;
}

/* Each bit of `present` stands for one byte of the number. */
static size_t take_sparse(Cursor *cursor, unsigned present)
{
    size_t number = 0;
    for (unsigned shift = 0; present; present >>= 1U, shift += 8) {
        number |= present & 1U ? (size_t)take_byte(cursor) << shift : 0;
    }
    return number;
}

static GitObject apply_delta(Arena *arena, const GitObjects *objects, GitObject base, Text delta)
{
    const unsigned char *start = (const unsigned char *)delta.bytes;
    Cursor cursor = {start, start + delta.length, false};
    const uint64_t base_size = take_size(&cursor);
    const uint64_t size = take_size(&cursor);
    if (!base.type || base_size != base.size || size > LARGEST_OBJECT ||
        !git_objects_spend(objects, size)) {
        return (GitObject){0};
    }
    char *bytes = arena_alloc(arena, size + 1);
    size_t done = 0;
    while (cursor.at < cursor.end && !cursor.failed) {
        const unsigned code = take_byte(&cursor);
        const void *source = cursor.at;
        size_t length = code;
        if (code >= MORE) {
            const size_t offset = take_sparse(&cursor, code & 0xfU);
            length = take_sparse(&cursor, code >> 4U & 7U);
            length = length ? length : DEFAULT_COPY;
            cursor.failed |= offset > base.size || length > base.size - offset;
            source = cursor.failed ? source : base.bytes + offset;
        } else {
            cursor.failed |= !code || length > (size_t)(cursor.end - cursor.at);
            cursor.at += cursor.failed ? 0 : length;
        }
        if (cursor.failed || length > size - done) {
            return (GitObject){0};
        }
        memcpy(bytes + done, source, length);
        done += length;
    }
    return !cursor.failed && done == size ? (GitObject){base.type, bytes, done} : (GitObject){0};
}

/* Where a delta's base is, or 0. A stored pack holds its own bases. */
static uint64_t take_base(Arena *arena, const GitObjects *objects, const char *pack, Cursor *cursor,
                          unsigned type, uint64_t offset)
{
    if (type == REF_DELTA) {
        unsigned char hash[LONGEST_HASH] = {0};
        for (size_t i = 0; i < objects->hash_size; i++) {
            hash[i] = (unsigned char)take_byte(cursor);
        }
        return offset_in(arena, objects, pack, git_id_format(arena, hash, objects->hash_size));
    }
    unsigned byte = take_byte(cursor);
    uint64_t distance = byte % MORE;
    while (byte >= MORE && distance < offset) {
        byte = take_byte(cursor);
        distance = (distance + 1) << 7U | byte % MORE;
    }
    return type == OFFSET_DELTA && distance < offset ? offset - distance : 0;
}

static GitObject read_packed(Arena *arena, const GitObjects *objects, const char *pack, int fd,
                             uint64_t offset, int depth)
{
    unsigned char header[LONGEST_HEADER];
    Cursor cursor = {header, header + read_at(fd, offset, header, sizeof header), false};
    const unsigned first = take_byte(&cursor);
    const unsigned type = first >> 4U & 7U;
    const uint64_t size = (first & 0xfU) | (first >= MORE ? take_size(&cursor) << 4U : 0);
    const uint64_t base =
        type > GIT_TAG ? take_base(arena, objects, pack, &cursor, type, offset) : 0;
    if (cursor.failed || depth > DEEPEST_DELTA || (type > GIT_TAG && !base)) {
        return (GitObject){0};
    }
    /* The base comes first, and goes at once, so that a chain holds three objects at most. */
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const GitObject older =
        base ? read_packed(scratch, objects, pack, fd, base, depth + 1) : (GitObject){0};
    const Text data = inflate_at(base ? scratch : arena, objects, fd,
                                 offset + (size_t)(cursor.at - header), size);
    if (!data.bytes || data.length != size) {
        return (GitObject){0};
    }
    return base ? apply_delta(arena, objects, older, data)
                : (GitObject){(GitType)type, data.bytes, data.length};
}

GitObject git_object_read(Arena *arena, const GitObjects *objects, const char *id)
{
    GitObject object = {0};
    for (size_t i = 0; id && !object.type && i < objects->directories.count; i++) {
        object =
            read_loose(arena, objects,
                       str_format(arena, "%s/%.2s/%s", objects->directories.items[i], id, id + 2));
    }
    for (size_t i = 0; id && !object.type && i < objects->packs.count; i++) {
        const char *pack = objects->packs.items[i];
        const uint64_t offset = offset_in(arena, objects, pack, id);
        if (offset) {
            AUTO_CLOSE int fd = open_file(objects, str_format(arena, "%s.pack", pack));
            object = read_packed(arena, objects, pack, fd, offset, 0);
        }
    }
    return object;
}

const char *git_object_find(Arena *arena, const GitObjects *objects, const char *digits)
{
    if (strlen(digits) < SHORTEST_ABBREVIATION || digits[strspn(digits, DIGITS)]) {
        return NULL;
    }
    Strings ids = {0};
    for (size_t i = 0; i < objects->directories.count; i++) {
        const Strings names = list(
            arena, objects, str_format(arena, "%s/%.2s", objects->directories.items[i], digits));
        for (size_t k = 0; k < names.count && ids.count < 2; k++) {
            if (str_starts_with(names.items[k], digits + 2)) {
                strings_push_unique(arena, &ids,
                                    str_format(arena, "%.2s%s", digits, names.items[k]));
            }
        }
    }
    for (size_t i = 0; i < objects->packs.count; i++) {
        AUTO_CLOSE int fd =
            open_file(objects, str_format(arena, "%s.idx", objects->packs.items[i]));
        const PackIndex index = index_of(fd, objects->hash_size);
        const uint64_t first = first_not_below(&index, digits);
        char id[2 * LONGEST_HASH + 1];
        for (uint64_t k = first; k < first + 2 && compare_at(&index, k, digits, id) == 0; k++) {
            strings_push_unique(arena, &ids, str_copy(arena, id));
        }
    }
    return ids.count == 1 ? git_id_parse(arena, objects, ids.items[0]) : NULL;
}
