/* The archive that comes back from a copy of the workspace, and the listing that Bailiff gets from
 * the helper, which an archive may have taken over. */
#include "backends/common/transfer/archive.h"
#include "backends/common/transfer/helper/tar.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/platform.h"
#include "tests/fuzz/harness.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Where a tar header has its fields. */
enum { NAME_SIZE = 100, SIZE_AT = 124, CHECKSUM_AT = 148, TYPE_AT = 156, LINK_AT = 157 };

static const char ZEROS[2 * TAR_BLOCK];

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    (void)arena;
    (void)scratch; /* no file is involved */
    return NULL;
}

static void check_listing(Arena *arena, const Text *listing, size_t length)
{
    Members members;
    Error error;
    if (!archive_check_listing(arena, (Mapping){listing->bytes, listing->length}, length, &members,
                               &error)) {
        return;
    }
    for (size_t i = 0; i < members.count; i++) {
        const Member *member = &members.items[i];
        REQUIRE(member->size <= length && member->offset <= length - member->size);
        REQUIRE(member->type != NODE_NONE && member->type <= NODE_DEVICE);
        REQUIRE((member->type == NODE_LINK) == (member->link != NULL));
        REQUIRE(members_find(&members, member->path) == member);
        const char *absolute = str_format(arena, "/top/%s", member->path);
        REQUIRE(member->stray || str_equal(member->path, ".") ||
                str_equal(path_normalise(arena, absolute), absolute));
    }
}

static void check_archive(Arena *arena, const Text *archive)
{
    AUTO_CLOSE int file = platform_unnamed_file("listing");
    REQUIRE(file >= 0);
    Error error;
    if (tar_list(arena, (Mapping){archive->bytes, archive->length}, file, &error)) {
        Text listing = text_new(arena);
        REQUIRE(lseek(file, 0, SEEK_SET) == 0 && fd_read_all(file, INT_MAX, &listing));
        check_listing(arena, &listing, archive->length);
    }
}

/* Chance rarely makes a header, so each piece between bars stands for one: type, name, and after a
 * tab its link or content. */
static void add_entry(Text *archive, const char *line)
{
    const size_t name_length = strcspn(line + 1, "\t");
    const char *rest = line + 1 + name_length + (line[1 + name_length] != '\0');
    const bool has_link = *line == '1' || *line == '2';
    const char *content =
        has_link ? "" : str_format(archive->arena, "%s%s", rest, *rest ? "\n" : "");
    char header[TAR_BLOCK] = {[TYPE_AT] = *line};
    memcpy(header, line + 1, name_length < NAME_SIZE ? name_length : NAME_SIZE);
    memcpy(header + LINK_AT, rest, strnlen(rest, NAME_SIZE));
    REQUIRE(snprintf(header + SIZE_AT, CHECKSUM_AT - SIZE_AT, "%zo", strlen(content)) > 0);
    unsigned sum = (TYPE_AT - CHECKSUM_AT) * ' ';
    for (size_t i = 0; i < sizeof header; i++) {
        sum += (unsigned char)header[i];
    }
    REQUIRE(snprintf(header + CHECKSUM_AT, TYPE_AT - CHECKSUM_AT, "%o", sum) > 0);
    text_add_bytes(archive, header, sizeof header);
    text_add(archive, content);
    text_add_bytes(archive, ZEROS, (TAR_BLOCK - strlen(content) % TAR_BLOCK) % TAR_BLOCK);
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    (void)prepared;
    check_listing(arena, input, TAR_BLOCK);
    check_archive(arena, input);
    const Strings lines = strings_split(arena, text_string(input), '|');
    Text archive = text_new(arena);
    for (size_t i = 0; i < lines.count; i++) {
        add_entry(&archive, lines.items[i]);
    }
    text_add_bytes(&archive, ZEROS, sizeof ZEROS);
    check_archive(arena, &archive);
}
