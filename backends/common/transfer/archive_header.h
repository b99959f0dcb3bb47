/* A tar header, for the reader and the writer. Numbers are in octal, and no field need end in NUL.
 */
#pragma once

#include "backends/common/transfer/archive.h"

/* NOLINTBEGIN(readability-magic-numbers): the format's own */
typedef struct {
    char name[100];
    char mode[8];
    char owner[8];
    char group[8];
    char size[12];
    char modified[12];
    char checksum[8];
    char type;
    char link[100];
    char magic[8];
    char owner_names[64];
    char device[16];
    char prefix[155];
    char unused[12];
} Header;
/* NOLINTEND(readability-magic-numbers) */

_Static_assert(sizeof(Header) == ARCHIVE_BLOCK, "a header is one block");

typedef enum {
    TAR_OLD_FILE = '\0',
    TAR_FILE = '0',
    TAR_HARD_LINK = '1',
    TAR_LINK = '2',
    TAR_CHARACTER_DEVICE = '3',
    TAR_BLOCK_DEVICE = '4',
    TAR_DIRECTORY = '5',
    TAR_FIFO = '6',
    TAR_LONG_LINK = 'K',
    TAR_LONG_NAME = 'L',
    TAR_GLOBAL_RECORDS = 'g',
    TAR_RECORDS = 'x',
} TarType;

unsigned archive_checksum(const Header *header);
