/* The tar format: enough to write what GNU's tar and busybox's unpack, and to read what they and
 * libarchive pack. Reading touches no file, and believes nothing. */
#pragma once

#include "engine/changes/changes.h"

enum { ARCHIVE_BLOCK = 512, ARCHIVE_LONGEST_NAME = 4000 };

typedef struct {
    /* Relative, and without ".", ".." or empty components, unless it is a `stray`. The top is "."
     */
    const char *path;
    bool stray;    /* its name is absolute or has "..", or it is a link to nothing */
    NodeType type; /* a hard link reads as a second file */
    unsigned mode;
    int64_t modified; /* seconds */
    const char *link; /* of a NODE_LINK */
    size_t offset;    /* of a file's content in the archive */
    size_t size;
} Member;

typedef VECTOR(Member) Members;

/* Appends what precedes the member's content. */
void archive_add_header(Text *archive, const Member *member);

/* The zeros that follow content of this size. An archive ends with two blocks of them. */
size_t archive_padding(size_t size);

/* Lists the members, sorted by path. Fails on an archive that is cut short, damaged, compressed or
 * sparse, that has a name twice, or that unpacks to more than the limits in transfer.h. */
bool archive_read(Arena *arena, const char *bytes, size_t length, Members *members, Error *error)
    MUST_CHECK;

/* In a sorted list; or NULL. */
Member *archive_find(const Members *members, const char *path);

void archive_sort(Members *members);
