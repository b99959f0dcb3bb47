/* The filesystem that a run should see, in terms that suit any backend.
 * What is not under an entry is out of reach. */
#pragma once

#include "engine/sandbox/backend.h"

typedef enum { VIEW_HIDDEN, VIEW_READ, VIEW_WRITE } ViewAccess;

typedef enum {
    ORIGIN_EMPTY,   /* a directory that has to exist, and shows nothing of the host's */
    ORIGIN_LINK,    /* a symbolic link, whose text is `source` */
    ORIGIN_TEXT,    /* a file, whose content is `source` */
    ORIGIN_PRIVATE, /* a directory of Bailiff's, which may not exist yet */
    ORIGIN_HOST,
} ViewOrigin;

/* Why an entry is there. From CAUSE_PROTECTED on, it narrows the tree around it. */
typedef enum {
    CAUSE_AMBIENT,
    CAUSE_GRANT,
    CAUSE_PIN,       /* a directory above a guarded path, which must keep its name */
    CAUSE_PROTECTED, /* protected names, git directories and start-up files */
    CAUSE_SPARED,    /* the same, where git would try to remove them unless it ignored them */
    CAUSE_SECRET_FILE,
    CAUSE_SENSITIVE,
    CAUSE_DENIED,
    CAUSE_OWN,
} ViewCause;

typedef enum { SHAPE_MISSING, SHAPE_DIRECTORY, SHAPE_FILE, SHAPE_LINK, SHAPE_SPECIAL } Shape;

typedef struct CacheLayers CacheLayers;

typedef struct {
    const char *path;   /* as the command sees it */
    const char *source; /* on the host; differs for the private /tmp and caches */
    ViewAccess access;
    ViewOrigin origin;
    ViewCause cause;
    Shape shape;               /* only a path granted for writing can be missing */
    const CacheLayers *layers; /* what shows through a private directory, or NULL */
} ViewEntry;

/* Each entry is followed directly by those below it, and the deepest one over a path decides.
 * /dev and /proc are left to the backend, but for granted devices. */
typedef struct {
    VECTOR(ViewEntry) entries;
    Strings guarded; /* what protect_find() saw before the run */
} FsView;

/* The entry that decides a path, or NULL. It lends until the view changes. */
const ViewEntry *view_at(const FsView *view, const char *path);

/* Appends the host's own `path`. */
void view_add_host(Arena *arena, FsView *view, const char *path, Shape shape, ViewAccess access,
                   ViewCause cause);

/* Adds the entry, in place of any with its path. Sort the view once all are in. */
void view_put(Arena *arena, FsView *view, ViewEntry entry);
void view_put_text(Arena *arena, FsView *view, const char *path,
                   const char *content); /* read-only */
void view_sort(FsView *view);

/* What a path is, without following a last link. For SHAPE_MISSING, errno says why. */
Shape view_shape(const char *path);
