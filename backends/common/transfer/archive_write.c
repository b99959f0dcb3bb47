#include "backends/common/transfer/archive_header.h"

#include <string.h>

static const int64_t LATEST_TIME = 077777777777;

size_t archive_padding(size_t size)
{
    return (ARCHIVE_BLOCK - size % ARCHIVE_BLOCK) % ARCHIVE_BLOCK;
}

unsigned archive_checksum(const Header *header)
{
    Header blanked = *header;
    memset(blanked.checksum, ' ', sizeof blanked.checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof blanked; i++) {
        sum += ((const unsigned char *)&blanked)[i];
    }
    return sum;
}

static void put_number(char *field, size_t size, uint64_t number)
{
    enum { OCTAL = 8 };
    field[--size] = '\0';
    for (; size > 0; number /= OCTAL) {
        field[--size] = (char)('0' + number % OCTAL);
    }
}

static void add_block(Text *archive, TarType type, const Member *member)
{
    Header header = {.type = (char)type, .magic = "ustar  "};
    const char *link = member->link ? member->link : "";
    const int64_t modified = member->modified < 0 ? 0 : member->modified;
    memcpy(header.name, member->path, strnlen(member->path, sizeof header.name));
    memcpy(header.link, link, strnlen(link, sizeof header.link));
    put_number(header.mode, sizeof header.mode, member->mode);
    put_number(header.owner, sizeof header.owner, 0);
    put_number(header.group, sizeof header.group, 0);
    put_number(header.size, sizeof header.size, member->size);
    put_number(header.modified, sizeof header.modified,
               (uint64_t)(modified > LATEST_TIME ? LATEST_TIME : modified));
    put_number(header.checksum, sizeof header.checksum - 1, archive_checksum(&header));
    text_add_bytes(archive, (const char *)&header, sizeof header);
}

static void add_if_long(Text *archive, TarType type, const char *name)
{
    static const char ZEROS[ARCHIVE_BLOCK];
    const size_t size = strlen(name) + 1;
    if (size > sizeof(Header){0}.name) {
        add_block(archive, type, &(Member){.path = "././@LongLink", .size = size});
        text_add_bytes(archive, name, size);
        text_add_bytes(archive, ZEROS, archive_padding(size));
    }
}

void archive_add_header(Text *archive, const Member *member)
{
    TarType type = member->type == NODE_DIRECTORY ? TAR_DIRECTORY : TAR_FILE;
    if (member->type == NODE_LINK) {
        type = TAR_LINK;
        add_if_long(archive, TAR_LONG_LINK, member->link);
    }
    add_if_long(archive, TAR_LONG_NAME, member->path);
    add_block(archive, type, member);
}
