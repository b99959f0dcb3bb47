/* The differences between the workspace and what a command made of it. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

#include <sys/stat.h>

enum { NS_PER_SECOND = 1000000000, NODE_MODE_BITS = 07777 };

typedef enum { CHANGE_ADDED, CHANGE_MODIFIED, CHANGE_DELETED } ChangeKind;

typedef enum {
    NODE_NONE,
    NODE_FILE,
    NODE_DIRECTORY,
    NODE_LINK,
    NODE_FIFO,
    NODE_SOCKET,
    NODE_DEVICE,
} NodeType;

/* One side of a change. All zero when nothing is there. */
typedef struct {
    NodeType type;
    unsigned mode;    /* 07777 */
    int64_t size;     /* of a file */
    const char *link; /* a link's text, else NULL */
    const char *hash; /* of a file on the `after` side, from node_hash(); else NULL */
    int64_t inode;
    int64_t modified_ns;
    int64_t changed_ns; /* ctime */
    int64_t disk_bytes; /* not kept in a stored preview */
} Node;

/* What can be shown of a change's content. */
typedef enum {
    CONTENT_SAME, /* no file is involved, or only its mode changed */
    CONTENT_TEXT,
    CONTENT_BINARY,
    CONTENT_LARGE,
    CONTENT_CLOSED, /* a secret */
    CONTENT_UNREADABLE,
} ContentKind;

/* A change of type, such as a file replaced by a directory, is one CHANGE_MODIFIED. Every entry
 * below an added, deleted or replaced directory has a change of its own. A directory that stays is
 * listed only when its mode changes. */
typedef struct {
    const char *path; /* relative to the workspace, which is itself "."; may exceed PATH_MAX */
    ChangeKind kind;
    Node before;
    Node after;
    ContentKind content;
    int64_t lines_added; /* both 0 unless CONTENT_TEXT */
    int64_t lines_removed;
    bool is_protected; /* a protected name, or a path that is sensitive to write */
    bool stale;        /* the real one changed while the command ran: always a conflict */
} Change;

typedef VECTOR(Change) Changes;

typedef struct {
    const char *workspace; /* absolute: holds the `before` side */
    const char *files;     /* absolute: holds each new file at its path, readable by the owner */
    Changes changes;       /* "." first, then by strcmp: a directory precedes what it holds */
    int64_t retimed;       /* files left out because only their times changed */
    int64_t disk_bytes;    /* that `files` takes */
} ChangeSet;

/* "added", "modified", "deleted" */
const char *change_kind_name(ChangeKind kind);

/* "file", "directory", "symlink", ... */
const char *node_type_name(NodeType type);

/* True for the workspace's .git directory and what it holds, apart from protected names. */
bool change_is_git_detail(const Change *change);

void changes_sort(ChangeSet *set);

/* The change with this path, or NULL. */
const Change *changes_find(const ChangeSet *set, const char *path);

/* Opens, with O_PATH, the directory that holds the relative `path` below the directory `root`, and
 * lends its last component. Follows no link and takes any length. -1 with errno set. */
int node_open_parent(int root, const char *path, const char **name) MUST_CHECK;

/* Opens a regular file below the absolute `root` for reading, in the same way. */
int node_open_file(const char *root, const char *path) MUST_CHECK;

/* Describes a directory entry, without a hash. A missing one is NODE_NONE. Fails with errno set. */
bool node_read(Arena *arena, int directory, const char *name, Node *node) MUST_CHECK;

/* True when `now` is the very entry that `then` described, untouched. For a directory that includes
 * its list of entries, but not what happens inside them. */
bool node_untouched(const Node *then, const Node *now);

/* A digest of an open file's content, in hex, in constant memory. Holes cost nothing and count as
 * zeros. Moves the file's offset. NULL with errno set. */
const char *node_hash(Arena *arena, int file) MUST_CHECK;
