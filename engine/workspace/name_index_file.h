/* The saved form of a name index. It is only a cache: one that is missing, damaged or of another
 * version reads as empty. */
#pragma once

#include "engine/base/vector.h"

#include <stdint.h>

enum { NAME_INDEX_MAX_BYTES = 48 * 1024 * 1024 };

/* What changes whenever a directory's names do. A command can set the modification time back, but
 * not the change time. All zeros matches no directory. */
typedef struct {
    uint64_t inode;
    int64_t changed_ns;
    int64_t modified_ns;
} DirectoryStamp;

typedef struct {
    DirectoryStamp stamp;
    const char *path;  /* relative to the root, which is "" */
    const char *names; /* sorted; each is a NameKind, the name and a NUL */
    uint32_t names_size;
    uint32_t name_count;
} Listing;

/* Depth first, with the subdirectories of each in the order of their names. */
typedef VECTOR(Listing) Listings;

Listings name_index_file_read(Arena *arena, const char *file);

/* Replaces the file in one step, or leaves it as it was. */
void name_index_file_write(Arena *arena, const char *file, const Listings *listings);

/* The bytes that a listing takes in the file. */
size_t listing_size(const Listing *listing);
