#include "backends/common/transfer/archive_header.h"
#include "backends/common/transfer/transfer.h"
#include "engine/base/quantity.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_BYTES = 64 * BYTES_PER_MB };

typedef struct {
    Arena *arena;
    const char *bytes;
    size_t length;
    size_t position;
    size_t name_bytes;
    const char *long_name; /* these two are for the next member */
    const char *long_link;
    Members *members;
    Error *error;
} Reader;

static bool damaged(const Reader *reader, const char *what)
{
    return error_set(reader->error, "%s at byte %zu", what, reader->position);
}

static bool read_number(const char *field, size_t size, int64_t *number)
{
    enum { OCTAL = 8 };
    size_t at = 0;
    while (at < size && field[at] == ' ') {
        at++;
    }
    for (*number = 0; at < size && field[at] >= '0' && field[at] <= '7'; at++) {
        *number = *number * OCTAL + (field[at] - '0');
    }
    return at == size || field[at] == ' ' || field[at] == '\0';
}

static bool take_name(Reader *reader, const char *bytes, size_t size, const char **name)
{
    const size_t length = strnlen(bytes, size);
    reader->name_bytes += length;
    if (length > ARCHIVE_LONGEST_NAME || reader->name_bytes > MAX_NAME_BYTES) {
        return damaged(reader, "a name is too long");
    }
    *name = str_copy_n(reader->arena, bytes, length);
    return true;
}

static bool has_key(const char *record, size_t length, const char *key)
{
    return length >= strlen(key) && memcmp(record, key, strlen(key)) == 0;
}

static bool take_record(Reader *reader, const char *record, size_t length)
{
    static const char PATH[] = "path=";
    static const char LINK[] = "linkpath=";
    if (has_key(record, length, PATH)) {
        return take_name(reader, record + strlen(PATH), length - strlen(PATH), &reader->long_name);
    }
    if (has_key(record, length, LINK)) {
        return take_name(reader, record + strlen(LINK), length - strlen(LINK), &reader->long_link);
    }
    return !(has_key(record, length, "GNU.sparse.") || has_key(record, length, "size=")) ||
           damaged(reader, "a file is sparse or too large");
}

/* Each is "LENGTH KEY=VALUE\n", and counts itself. */
static bool take_records(Reader *reader, const char *records, size_t left)
{
    enum { DECIMAL = 10 };
    while (left > 0) {
        size_t length = 0;
        size_t at = 0;
        for (; at < left && length <= left && records[at] >= '0' && records[at] <= '9'; at++) {
            length = length * DECIMAL + (size_t)(records[at] - '0');
        }
        if (length > left || at + 2 > length || records[at] != ' ' || records[length - 1] != '\n') {
            return damaged(reader, "an extended header is damaged");
        }
        if (!take_record(reader, records + at + 1, length - at - 2)) {
            return false;
        }
        records += length;
        left -= length;
    }
    return true;
}

/* NULL for a name that leaves the top. */
static const char *plain_path(Arena *arena, const char *name)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const Strings parts = strings_split(scratch, name, '/');
    Strings kept = {0};
    for (size_t i = 0; i < parts.count; i++) {
        if (!str_equal(parts.items[i], ".")) {
            strings_push(scratch, &kept, parts.items[i]);
        }
    }
    if (name[0] == '/' || strings_contain(&kept, "..")) {
        return NULL;
    }
    return kept.count ? str_copy(arena, strings_join(scratch, &kept, "/")) : ".";
}

static const char *name_in(Arena *arena, const Header *header)
{
    const char *name = str_copy_n(arena, header->name, strnlen(header->name, sizeof header->name));
    const bool has_prefix = memcmp(header->magic, "ustar", sizeof "ustar") == 0 && *header->prefix;
    return has_prefix
               ? str_format(arena, "%.*s/%s", (int)sizeof header->prefix, header->prefix, name)
               : name;
}

static NodeType node_type_of(char type)
{
    switch (type) {
    case TAR_OLD_FILE:
    case TAR_FILE:
    case TAR_HARD_LINK:
        return NODE_FILE;
    case TAR_LINK:
        return NODE_LINK;
    case TAR_DIRECTORY:
        return NODE_DIRECTORY;
    case TAR_FIFO:
        return NODE_FIFO;
    case TAR_CHARACTER_DEVICE:
    case TAR_BLOCK_DEVICE:
        return NODE_DEVICE;
    default:
        return NODE_NONE;
    }
}

/* Until the list is sorted, a file with a `link` is a hard link. */
static bool take_member(Reader *reader, const Header *header, size_t size)
{
    Member member = {.type = node_type_of(header->type),
                     .offset = reader->position + ARCHIVE_BLOCK,
                     .size = size};
    const bool has_link = header->type == TAR_LINK || header->type == TAR_HARD_LINK;
    int64_t mode = 0;
    if (member.type == NODE_NONE || (size > 0 && (member.type != NODE_FILE || has_link)) ||
        !read_number(header->mode, sizeof header->mode, &mode)) {
        return damaged(reader, "an entry is of no known kind");
    }
    if (reader->members->count > TRANSFER_MAX_ENTRIES) {
        return error_set(reader->error, "it has more than %d entries", TRANSFER_MAX_ENTRIES);
    }
    member.mode = (unsigned)mode & NODE_MODE_BITS;
    if (!read_number(header->modified, sizeof header->modified, &member.modified)) {
        member.modified = 0; /* before 1970, or after 2242 */
    }
    member.link = has_link ? reader->long_link : NULL;
    if (has_link && !member.link &&
        !take_name(reader, header->link, sizeof header->link, &member.link)) {
        return false;
    }
    const char *name = reader->long_name ? reader->long_name : name_in(reader->arena, header);
    const char *path = plain_path(reader->arena, name);
    member.stray = !path || (has_link && !*member.link);
    member.path = path ? path : name;
    reader->long_name = NULL;
    reader->long_link = NULL;
    VECTOR_PUSH(reader->arena, reader->members, member);
    return true;
}

static bool take_entry(Reader *reader, const Header *header, size_t size)
{
    const char *content = reader->bytes + reader->position + ARCHIVE_BLOCK;
    switch (header->type) {
    case TAR_LONG_NAME:
        return take_name(reader, content, size, &reader->long_name);
    case TAR_LONG_LINK:
        return take_name(reader, content, size, &reader->long_link);
    case TAR_RECORDS:
        return take_records(reader, content, size);
    case TAR_GLOBAL_RECORDS:
        return true;
    default:
        return take_member(reader, header, size);
    }
}

static bool take_entries(Reader *reader)
{
    static const char END[2 * ARCHIVE_BLOCK];
    while (reader->length - reader->position >= sizeof END) {
        const char *start = reader->bytes + reader->position;
        if (memcmp(start, END, sizeof END) == 0) {
            return true;
        }
        const Header *header = (const Header *)start;
        int64_t checksum = 0;
        int64_t size = 0;
        if (!read_number(header->checksum, sizeof header->checksum, &checksum) ||
            checksum != archive_checksum(header) ||
            !read_number(header->size, sizeof header->size, &size)) {
            return damaged(reader, "there is no tar header");
        }
        const size_t taken = ARCHIVE_BLOCK + (size_t)size + archive_padding((size_t)size);
        if (size > TRANSFER_MAX_BYTES || taken > reader->length - reader->position) {
            break;
        }
        if (!take_entry(reader, header, (size_t)size)) {
            return false;
        }
        reader->position += taken;
    }
    return damaged(reader, "it is cut short");
}

static int compare_members(const void *left, const void *right)
{
    return strcmp(((const Member *)left)->path, ((const Member *)right)->path);
}

void archive_sort(Members *members)
{
    if (members->count > 0) {
        qsort(members->items, members->count, sizeof(Member), compare_members);
    }
}

Member *archive_find(const Members *members, const char *path)
{
    const Member key = {.path = path};
    return members->count
               ? bsearch(&key, members->items, members->count, sizeof key, compare_members)
               : NULL;
}

static void follow_hard_link(Arena *arena, const Members *members, Member *member)
{
    const char *path = plain_path(arena, member->link);
    const Member *first = path ? archive_find(members, path) : NULL;
    if (!first || first->stray || first->link || first->type != NODE_FILE) {
        member->stray = true;
    } else {
        member->offset = first->offset;
        member->size = first->size;
    }
    member->link = NULL;
}

bool archive_read(Arena *arena, const char *bytes, size_t length, Members *members, Error *error)
{
    *members = (Members){0};
    Reader reader = {
        .arena = arena, .bytes = bytes, .length = length, .members = members, .error = error};
    if (!take_entries(&reader)) {
        return false;
    }
    archive_sort(members);
    size_t unpacked = 0;
    for (size_t i = 0; i < members->count; i++) {
        Member *member = &members->items[i];
        if (i > 0 && str_equal(member[-1].path, member->path)) {
            return error_set(error, "it has %.400s twice", member->path);
        }
        if (member->type == NODE_FILE && member->link) {
            follow_hard_link(arena, members, member);
        }
        unpacked += member->size;
        if (unpacked > TRANSFER_MAX_BYTES) {
            return error_set(error, "it unpacks to more than %d MB",
                             TRANSFER_MAX_BYTES / BYTES_PER_MB);
        }
    }
    return true;
}
