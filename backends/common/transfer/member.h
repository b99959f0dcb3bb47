/* A member of an archive, and the frame in which it travels to and from the helper: five numbers,
 * then its path and its link, each with a NUL. */
#pragma once

#include "engine/changes/changes.h"

enum { MEMBER_LONGEST_NAME = 4000, TAR_BLOCK = 512 };

typedef struct {
    const char *path; /* relative, and without ".", ".." or empty components, unless a `stray` */
    bool stray;       /* its name is absolute or has "..", or it is a link to nothing */
    NodeType type;    /* in a frame, NODE_NONE is a hard link; that is listed as a second file */
    unsigned mode;
    int64_t modified; /* seconds */
    const char *link; /* of a link */
    size_t offset;    /* of a file's content in the archive */
    size_t size;
} Member;

typedef VECTOR(Member) Members;

/* Bytes that something else owns. */
typedef struct {
    char *bytes; /* read-only */
    size_t length;
} Mapping;

void member_add_frame(Text *frames, const Member *member);

/* Takes a frame from the start of `rest`, and borrows its strings. False if none is there. */
bool member_take_frame(Mapping *rest, Member *member) MUST_CHECK;

/* By path. The top is ".". */
void members_sort(Members *members);

/* In a sorted list; or NULL. */
Member *members_find(const Members *members, const char *path);
