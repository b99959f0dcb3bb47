/* What a watched command tried to do with paths. A backend fills it in. The command chose every
 * path, so all of it is hostile text. */
#pragma once

#include "engine/base/vector.h"

typedef enum {
    TOUCH_LOOK,    /* stat and its like */
    TOUCH_READ,    /* or list */
    TOUCH_RUN,     /* exec */
    TOUCH_CONNECT, /* to a Unix socket */
    TOUCH_CHANGE,  /* write or remove what is there; this and those below write */
    TOUCH_CREATE,  /* the same, or make it */
    TOUCH_MAKE,    /* make it, unless it is there */
    TOUCH_DRAFT,   /* the same for a file, whose name will differ next time */
} TouchKind;

typedef struct {
    const char *path; /* absolute, as the command sees it, and not resolved */
    TouchKind kind;
    bool relative; /* it was written without a leading slash */
    bool of_entry; /* a link in last place is not followed */
    bool existed;  /* on the host, at the first attempt; known only for writes */
    unsigned repeats;
} Touch;

typedef struct {
    Arena *arena;
    VECTOR(Touch) touches; /* in the order of their first attempts */
    unsigned *slots;       /* a hash table of positions in `touches`, from 1 */
    size_t bytes;
    bool missed; /* no call could be intercepted */
    bool begun;  /* a path has been read from the command */
    bool forked;
    bool incomplete; /* there were too many, or some could not be read */
} Trace;

/* Copies the path, unless the same touch is there already. Call it before the attempt is made. */
void trace_add(Trace *trace, Touch touch);
