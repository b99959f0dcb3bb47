/* Walks the new tree and the workspace side by side. Directories wait in a list, so that depth
 * costs neither stack nor descriptors. */
#include "engine/changes/scan.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/changes/diff.h"
#include "engine/sandbox/direct.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { LONGEST_PATH = 16 * 1024 };

/* A path that is a directory on at least one side. */
typedef struct {
    const char *path;
    Node before;
    bool in_after;
    bool complete; /* whatever the new side lacks was deleted */
} Visit;

typedef struct {
    int64_t inode;
    unsigned mode;
} TrueMode;

typedef struct {
    Arena *arena;
    const Places *places;
    const TreeFormat *format;
    int64_t began_ns;
    ChangeSet *set;
    VECTOR(Visit) waiting;
    VECTOR(TrueMode) loosened; /* files that were made readable, and may have other names */
    Error *error;
} Scan;

/* The directory being visited. A side that lacks it has -1. */
typedef struct {
    Visit visit;
    int before;
    int after;
} Pair;

static bool fail(const Scan *scan, const char *path)
{
    return error_errno(scan->error, "cannot compare %.400s", path);
}

static bool changed_since_start(const Scan *scan, const Node *node)
{
    if (node->type == NODE_NONE) {
        return false;
    }
    /* Some filesystems keep whole seconds. */
    const bool is_coarse = node->changed_ns % NS_PER_SECOND == 0;
    return node->changed_ns > scan->began_ns - (is_coarse ? NS_PER_SECOND : 0);
}

/* Reads an entry of the new tree, and opens it to its owner. */
static bool read_after(Scan *scan, int directory, const char *name, Node *node)
{
    if (!node_read(scan->arena, directory, name, node)) {
        return false;
    }
    scan->set->disk_bytes += node->disk_bytes;
    if (node->type != NODE_FILE && node->type != NODE_DIRECTORY) {
        return true;
    }
    const unsigned needed = node->type == NODE_FILE ? S_IRUSR : S_IRUSR | S_IXUSR;
    if ((node->mode & needed) != needed) {
        VECTOR_PUSH(scan->arena, &scan->loosened, (TrueMode){node->inode, node->mode});
        return fchmodat(directory, name, (mode_t)(node->mode | needed), 0) == 0;
    }
    for (size_t i = 0; i < scan->loosened.count; i++) {
        if (scan->loosened.items[i].inode == node->inode) {
            node->mode = scan->loosened.items[i].mode;
        }
    }
    return true;
}

/* Hashes the new file. A copy whose original is gone was either renamed by the command, or deleted
 * from the workspace meanwhile, which would have changed the real directory. */
static bool examine_new_file(const Scan *scan, const Pair *pair, const char *name, Change *change)
{
    AUTO_CLOSE int file = openat(pair->after, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    change->after.hash = file < 0 ? NULL : node_hash(scan->arena, file);
    if (change->after.hash && change->before.type == NODE_NONE) {
        change->stale =
            changed_since_start(scan, &pair->visit.before) && scan->format->is_copy(file);
    }
    return change->after.hash != NULL;
}

static bool has_same_content(const Scan *scan, const Change *change)
{
    if (change->before.type != NODE_FILE || change->after.type != NODE_FILE) {
        return change->before.type != NODE_FILE && change->after.type != NODE_FILE;
    }
    if (change->before.size != change->after.size) {
        return false;
    }
    AUTO_CLOSE int file = node_open_file(scan->set->workspace, change->path);
    return file >= 0 && str_equal(node_hash(scan->arena, file), change->after.hash);
}

/* A .git that is not a directory points git elsewhere, on whichever side it is. */
static bool is_git_pointer(const Change *change)
{
    const NodeType after = change->after.type;
    return str_equal(path_name(change->path), ".git") && after != NODE_NONE &&
           after != NODE_DIRECTORY;
}

static void classify(const Scan *scan, Change *change, bool same_content)
{
    AUTO_ARENA Arena *scratch = arena_child(scan->arena);
    const char *root = scan->set->workspace;
    const char *path = str_equal(change->path, ".") ? root : path_join(scratch, root, change->path);
    const bool has_file = change->before.type == NODE_FILE || change->after.type == NODE_FILE;
    const bool has_link = change->before.type == NODE_LINK || change->after.type == NODE_LINK;
    /* A directory called .env is a Python environment, but a new one is not there to be asked. */
    const bool is_secret_name = places_has_secret_name(scan->places, path);
    const bool is_leaf = has_file || has_link;
    const bool is_secret = is_secret_name && is_leaf && file_is_directory(path);
    const char *judged = is_secret_name && !is_leaf ? path_join(scratch, path, "_") : path;
    change->is_protected = is_secret || is_git_pointer(change) ||
                           places_classify(scan->places, judged, true) >= PLACE_PROTECTED;
    if (same_content) {
        change->content = CONTENT_SAME;
    } else if (is_secret || direct_why_closed(scan->places, path)) {
        change->content = CONTENT_CLOSED;
    } else {
        diff_measure(scratch, scan->set, change);
    }
}

static void record(Scan *scan, Change *change)
{
    const Node *before = &change->before;
    const Node *after = &change->after;
    const bool same_content = has_same_content(scan, change);
    if (same_content && before->type == after->type && before->mode == after->mode &&
        str_equal(before->link, after->link)) {
        scan->set->retimed +=
            before->type == NODE_FILE && before->modified_ns != after->modified_ns;
        return;
    }
    change->kind = CHANGE_MODIFIED;
    if (before->type == NODE_NONE) {
        change->kind = CHANGE_ADDED;
    } else if (after->type == NODE_NONE) {
        change->kind = CHANGE_DELETED;
    }
    change->stale = change->stale || changed_since_start(scan, before);
    classify(scan, change, same_content);
    VECTOR_PUSH(scan->arena, &scan->set->changes, *change);
}

static bool compare_entry(Scan *scan, const Pair *pair, const char *name)
{
    const char *parent = pair->visit.path;
    Change change = {.path = str_equal(parent, ".") ? str_copy(scan->arena, name)
                                                    : path_join(scan->arena, parent, name)};
    if (strlen(change.path) > LONGEST_PATH) {
        errno = ENAMETOOLONG;
        return fail(scan, change.path);
    }
    if ((pair->before >= 0 && !node_read(scan->arena, pair->before, name, &change.before)) ||
        (pair->after >= 0 && !read_after(scan, pair->after, name, &change.after))) {
        return fail(scan, change.path);
    }
    if (scan->format->is_deletion(pair->after, name, &change.after)) {
        change.after = (Node){0};
    }
    if (change.after.type == NODE_FILE && !examine_new_file(scan, pair, name, &change)) {
        return fail(scan, change.path);
    }
    record(scan, &change);
    const bool in_after = change.after.type == NODE_DIRECTORY;
    if (in_after || change.before.type == NODE_DIRECTORY) {
        const Visit visit = {change.path, change.before, in_after,
                             pair->visit.complete || !in_after};
        VECTOR_PUSH(scan->arena, &scan->waiting, visit);
    }
    return true;
}

static void close_listing(DIR **listing)
{
    if (*listing) {
        (void)closedir(*listing); /* it was only read */
    }
}

/* Compares each entry of `listed`, except those that the directory `done` has too. */
static bool compare_entries(Scan *scan, const Pair *pair, int listed, int done)
{
    int fd = openat(listed, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    __attribute__((cleanup(close_listing))) DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing) {
        fd_close(&fd);
        return fail(scan, pair->visit.path);
    }
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry) {
            return errno == 0 || fail(scan, pair->visit.path);
        }
        const char *name = entry->d_name;
        struct stat status;
        const bool skipped = str_equal(name, ".") || str_equal(name, "..") ||
                             (done >= 0 && fstatat(done, name, &status, AT_SYMLINK_NOFOLLOW) == 0);
        if (!skipped && !compare_entry(scan, pair, name)) {
            return false;
        }
    }
}

static int open_directory(const char *root, const char *path, int access)
{
    const char *name = NULL;
    AUTO_CLOSE int top = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSE int parent = top < 0 ? -1 : node_open_parent(top, path, &name);
    return parent < 0 ? -1 : openat(parent, name, access | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static bool compare_directory(Scan *scan, Visit visit)
{
    const bool in_before = visit.before.type == NODE_DIRECTORY;
    AUTO_CLOSE int before =
        in_before ? open_directory(scan->set->workspace, visit.path, O_PATH) : -1;
    if (in_before && before < 0) {
        return fail(scan, visit.path);
    }
    AUTO_CLOSE int after =
        visit.in_after ? open_directory(scan->set->files, visit.path, O_RDONLY) : -1;
    if (visit.in_after && after < 0) {
        return fail(scan, visit.path);
    }
    visit.complete = visit.complete || scan->format->is_complete(after);
    const Pair pair = {visit, before, after};
    if (visit.in_after && !compare_entries(scan, &pair, after, -1)) {
        return false;
    }
    return !in_before || !visit.complete || compare_entries(scan, &pair, before, after);
}

bool scan_tree(Arena *arena, const Places *places, const TreeFormat *format, const char *files,
               int64_t began_ns, ChangeSet *set, Error *error)
{
    *set = (ChangeSet){.workspace = places->workspace.root, .files = files};
    Scan scan = {.arena = arena,
                 .places = places,
                 .format = format,
                 .began_ns = began_ns,
                 .set = set,
                 .error = error};
    Change root = {.path = "."};
    if (!node_read(arena, AT_FDCWD, set->workspace, &root.before) ||
        root.before.type != NODE_DIRECTORY) {
        return error_set(error, "the workspace %s is gone", set->workspace);
    }
    if (!read_after(&scan, AT_FDCWD, files, &root.after) || root.after.type != NODE_DIRECTORY) {
        return error_set(error, "the changed files in %s are gone", files);
    }
    record(&scan, &root);
    VECTOR_PUSH(arena, &scan.waiting, (Visit){".", root.before, true, false});
    while (scan.waiting.count) {
        scan.waiting.count--;
        if (!compare_directory(&scan, scan.waiting.items[scan.waiting.count])) {
            return false;
        }
    }
    changes_sort(set);
    return true;
}
