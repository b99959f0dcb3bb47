/* The file holds VERSION, a checksum of the rest, and for each listing a Header, the path with its
 * NUL, and the names. Numbers are in the machine's own order. */
#include "engine/workspace/name_index_file.h"

#include "engine/base/draft.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char VERSION[] = "bailiff names 1";

enum { PREAMBLE_SIZE = sizeof VERSION + crypto_shorthash_BYTES };

typedef struct {
    DirectoryStamp stamp;
    uint32_t names_size;
    uint32_t name_count;
} Header;

size_t listing_size(const Listing *listing)
{
    return sizeof(Header) + strlen(listing->path) + 1 + listing->names_size;
}

/* It finds damage. No command can write the state directory, so it needs no secret key. */
static void make_preamble(unsigned char preamble[PREAMBLE_SIZE], const char *body, size_t size)
{
    static const unsigned char KEY[crypto_shorthash_KEYBYTES] = {0};
    memcpy(preamble, VERSION, sizeof VERSION);
    (void)crypto_shorthash(preamble + sizeof VERSION, (const unsigned char *)body, size,
                           KEY); /* never fails */
}

static Listings parse(Arena *arena, const char *next, const char *end)
{
    Listings listings = {0};
    while (next < end) {
        Header header;
        if ((size_t)(end - next) <= sizeof header) {
            return (Listings){0};
        }
        memcpy(&header, next, sizeof header);
        const char *path = next + sizeof header;
        const char *path_end = memchr(path, '\0', (size_t)(end - path));
        if (!path_end || header.names_size >= (size_t)(end - path_end) ||
            path_end[header.names_size]) {
            return (Listings){0};
        }
        VECTOR_PUSH(
            arena, &listings,
            (Listing){header.stamp, path, path_end + 1, header.names_size, header.name_count});
        next = path_end + 1 + header.names_size;
    }
    return listings;
}

Listings name_index_file_read(Arena *arena, const char *file)
{
    AUTO_CLOSE int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || status.st_size < PREAMBLE_SIZE ||
        status.st_size > PREAMBLE_SIZE + NAME_INDEX_MAX_BYTES) {
        return (Listings){0};
    }
    const size_t size = (size_t)status.st_size;
    char *bytes = arena_buffer(arena, size);
    if (read(fd, bytes, size) != status.st_size) {
        return (Listings){0};
    }
    unsigned char expected[PREAMBLE_SIZE];
    make_preamble(expected, bytes + PREAMBLE_SIZE, size - PREAMBLE_SIZE);
    return memcmp(bytes, expected, PREAMBLE_SIZE) == 0
               ? parse(arena, bytes + PREAMBLE_SIZE, bytes + size)
               : (Listings){0};
}

static const char *serialise(Arena *arena, const Listings *listings, size_t *size)
{
    *size = PREAMBLE_SIZE;
    for (size_t i = 0; i < listings->count; i++) {
        *size += listing_size(&listings->items[i]);
    }
    char *bytes = arena_buffer(arena, *size);
    char *next = bytes + PREAMBLE_SIZE;
    for (size_t i = 0; i < listings->count; i++) {
        const Listing *listing = &listings->items[i];
        const Header header = {listing->stamp, listing->names_size, listing->name_count};
        memcpy(next, &header, sizeof header);
        next = stpcpy(next + sizeof header, listing->path) + 1;
        memcpy(next, listing->names, listing->names_size);
        next += listing->names_size;
    }
    make_preamble((unsigned char *)bytes, bytes + PREAMBLE_SIZE, *size - PREAMBLE_SIZE);
    return bytes;
}

/* There is no fsync: the checksum finds what a crash leaves. Of two writers the later wins, and
 * either copy is right, since each listing carries its own stamp. */
void name_index_file_write(Arena *arena, const char *file, const Listings *listings)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    size_t size = 0;
    const char *bytes = serialise(scratch, listings, &size);
    const char *temporary = str_format(scratch, "%s.%08x", file, randombytes_random());
    Draft draft;
    /* The state directory itself is the store's to make. */
    if ((mkdir(path_parent(scratch, file), PRIVATE_DIRECTORY_MODE) != 0 && errno != EEXIST) ||
        !draft_open(&draft, AT_FDCWD, temporary, PRIVATE_FILE_MODE)) {
        return;
    }
    const bool saved = fd_write_all(draft.fd, bytes, size) && draft_publish(&draft, file, true);
    (void)saved; /* without it, the next run lists more directories */
    draft_close(&draft);
}
