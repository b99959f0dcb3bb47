/* The paths that a command's error messages complain of. The output is hostile: only its end is
 * read, and what is found is a claim to be checked. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

typedef enum {
    COMPLAINT_MISSING,   /* ENOENT */
    COMPLAINT_FORBIDDEN, /* EACCES, EPERM */
    COMPLAINT_READ_ONLY, /* EROFS, or EBUSY for a mounted file */
    COMPLAINT_NO_SERVER,
} ComplaintKind;

typedef struct {
    ComplaintKind kind;
    Strings paths;  /* readings of one path, as written, the longest first */
    bool writing;   /* the message says so */
    bool temporary; /* and calls the file that */
} Complaint;

typedef VECTOR(Complaint) Complaints;

enum { MOST_COMPLAINTS = 32 };

/* The last ones, in their order. */
Complaints complaints_find(Arena *arena, const Text *output);
