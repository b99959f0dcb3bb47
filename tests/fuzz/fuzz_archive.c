/* The archive that comes back from a copy of the workspace. */
#include "backends/common/transfer/archive_header.h"
#include "engine/base/path.h"
#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <string.h>

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    (void)arena;
    (void)scratch; /* no file is involved */
    return NULL;
}

static void check(Arena *arena, const Text *archive)
{
    Members members;
    Error error;
    if (!archive_read(arena, text_string(archive), archive->length, &members, &error)) {
        return;
    }
    for (size_t i = 0; i < members.count; i++) {
        const Member *member = &members.items[i];
        REQUIRE(member->offset + member->size <= archive->length);
        REQUIRE((member->type == NODE_LINK) == (member->link != NULL));
        REQUIRE(archive_find(&members, member->path) == member);
        const char *absolute = str_format(arena, "/top/%s", member->path);
        REQUIRE(member->stray || str_equal(member->path, ".") ||
                str_equal(path_normalise(arena, absolute), absolute));
    }
}

/* Chance rarely makes a header, so each piece between bars stands for one: type, name, and after a
 * tab its link or content. */
static void add_entry(Text *archive, const char *line)
{
    static const char ZEROS[ARCHIVE_BLOCK];
    const size_t name_length = strcspn(line + 1, "\t");
    const char *rest = line + 1 + name_length + (line[1 + name_length] != '\0');
    const bool has_link = *line == TAR_LINK || *line == TAR_HARD_LINK;
    const char *content =
        has_link ? "" : str_format(archive->arena, "%s%s", rest, *rest ? "\n" : "");
    Header header = {.type = *line};
    memcpy(header.name, line + 1,
           name_length < sizeof header.name ? name_length : sizeof header.name);
    memcpy(header.link, rest, strnlen(rest, sizeof header.link));
    REQUIRE(snprintf(header.size, sizeof header.size, "%o", (unsigned)strlen(content)) > 0);
    REQUIRE(snprintf(header.checksum, sizeof header.checksum, "%o", archive_checksum(&header)) > 0);
    text_add_bytes(archive, (const char *)&header, sizeof header);
    text_add(archive, content);
    text_add_bytes(archive, ZEROS, archive_padding(strlen(content)));
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    static const char END[2 * ARCHIVE_BLOCK];
    (void)prepared;
    check(arena, input);
    const Strings lines = strings_split(arena, text_string(input), '|');
    Text archive = text_new(arena);
    for (size_t i = 0; i < lines.count; i++) {
        add_entry(&archive, lines.items[i]);
    }
    text_add_bytes(&archive, END, sizeof END);
    check(arena, &archive);
}
