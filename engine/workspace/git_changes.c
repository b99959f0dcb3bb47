#include "engine/workspace/git_changes.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/git_index.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_TREE = 64, MOST_CHANGES = 4096, ENTRY_WORK = 256 };

typedef struct {
    GitRepository *repository;
    const GitFilter *files;
    const GitFilter *directories; /* NULL for all */
    GitChanges *changes;
} Comparison;

/* An entry of a tree is "MODE NAME", a NUL and a hash. */
typedef struct {
    const char *start;
    const char *end;  /* of the whole tree */
    const char *name; /* NULL after the last */
    size_t size;
    bool is_tree;
} Entry;

static bool entry_advance(Entry *entry, size_t hash_size)
{
    *entry = (Entry){.start = entry->start + entry->size, .end = entry->end};
    if (entry->start == entry->end) {
        return true;
    }
    const char *space = strchr(entry->start, ' ');
    entry->name = space ? space + 1 : "";
    entry->size = strlen(entry->start) + 1 + hash_size;
    entry->is_tree = str_starts_with(entry->start + (*entry->start == '0'), "40000 ");
    /* git checks out none of these names either. */
    return entry->size <= (size_t)(entry->end - entry->start) && *entry->name &&
           strlen(entry->name) <= NAME_MAX && !strchr(entry->name, '/') &&
           !str_equal(entry->name, ".") && !str_equal(entry->name, "..") &&
           !str_equal(entry->name, ".git");
}

static bool entry_first(Arena *arena, const GitObjects *objects, const char *tree, Entry *entry)
{
    const GitObject object =
        tree ? git_object_read(arena, objects, tree) : (GitObject){GIT_TREE, "", 0};
    if (object.type != GIT_TREE) {
        return false;
    }
    *entry = (Entry){.start = object.bytes, .end = object.bytes + object.size};
    return entry_advance(entry, objects->hash_size);
}

/* A directory sorts as if its name ended with a slash. */
static int entry_order(const Entry *left, const Entry *right)
{
    if (!left->name || !right->name) {
        return left->name ? -1 : 1;
    }
    size_t at = 0;
    while (left->name[at] && left->name[at] == right->name[at]) {
        at++;
    }
    return (!left->name[at] && left->is_tree ? '/' : (unsigned char)left->name[at]) -
           (!right->name[at] && right->is_tree ? '/' : (unsigned char)right->name[at]);
}

static const char *entry_id(Arena *arena, const Entry *entry, size_t hash_size)
{
    return entry ? git_id_format(arena, entry->start + entry->size - hash_size, hash_size) : NULL;
}

static bool compare_trees(const Comparison *comparison, const char *prefix, const char *old_tree,
                          const char *new_tree, int depth);

/* One of the two entries may be NULL. */
static bool compare_entries(const Comparison *comparison, const char *prefix, const Entry *older,
                            const Entry *newer, int depth)
{
    Arena *arena = comparison->repository->arena;
    const GitObjects *objects = &comparison->repository->objects;
    const size_t hash_size = objects->hash_size;
    const Entry *either = older ? older : newer;
    if (older && newer && older->size == newer->size &&
        memcmp(older->start, newer->start, older->size) == 0) {
        return true;
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const char *path = str_format(scratch, "%s%s", prefix, either->name);
    const GitFilter *filter = either->is_tree ? comparison->directories : comparison->files;
    if (filter && !filter->wants(filter->context, path)) {
        return git_objects_spend(objects, ENTRY_WORK + strlen(path));
    }
    if (either->is_tree) {
        return compare_trees(comparison, str_format(scratch, "%s/", path),
                             entry_id(scratch, older, hash_size),
                             entry_id(scratch, newer, hash_size), depth + 1);
    }
    VECTOR_PUSH(arena, comparison->changes,
                (GitChange){str_copy(arena, path), entry_id(arena, older, hash_size),
                            entry_id(arena, newer, hash_size)});
    return comparison->changes->count <= MOST_CHANGES;
}

static bool compare_trees(const Comparison *comparison, const char *prefix, const char *old_tree,
                          const char *new_tree, int depth)
{
    AUTO_ARENA Arena *scratch = arena_child(comparison->repository->arena);
    const GitObjects *objects = &comparison->repository->objects;
    Entry older = {0};
    Entry newer = {0};
    bool is_read = depth <= DEEPEST_TREE && strlen(prefix) < PATH_MAX &&
                   entry_first(scratch, objects, old_tree, &older) &&
                   entry_first(scratch, objects, new_tree, &newer);
    while (is_read && (older.name || newer.name)) {
        const int order = entry_order(&older, &newer);
        is_read = compare_entries(comparison, prefix, order <= 0 ? &older : NULL,
                                  order >= 0 ? &newer : NULL, depth) &&
                  (order > 0 || entry_advance(&older, objects->hash_size)) &&
                  (order < 0 || entry_advance(&newer, objects->hash_size));
    }
    return is_read;
}

static bool compare_commits(const Comparison *comparison, const char *older, const char *newer)
{
    if (str_equal(older, newer)) {
        return true;
    }
    const char *old_tree = git_commit_read(comparison->repository, older).tree;
    const char *new_tree = git_commit_read(comparison->repository, newer).tree;
    return (!older || old_tree) && (!newer || new_tree) &&
           compare_trees(comparison, "", old_tree, new_tree, 0);
}

bool git_changes_between(GitRepository *repository, const char *old_commit, const char *new_commit,
                         const GitFilter *files, GitChanges *changes)
{
    return compare_commits(&(Comparison){repository, files, NULL, changes}, old_commit, new_commit);
}

const GitChange *git_changes_find(const GitChanges *changes, const char *path)
{
    for (size_t i = 0; i < changes->count; i++) {
        if (str_equal(changes->items[i].path, path)) {
            return &changes->items[i];
        }
    }
    return NULL;
}

static bool is_modified(GitRepository *repository, const GitIndexEntry *entry, const char *id,
                        bool by_status)
{
    AUTO_ARENA Arena *scratch = arena_child(repository->arena);
    const char *path = path_join(scratch, repository->workspace.root, entry->path);
    struct stat status;
    if (lstat(path, &status) != 0) {
        return !entry->is_skipped;
    }
    if (S_ISDIR(status.st_mode) || git_index_entry_is_fresh(entry, &status)) {
        return false;
    }
    if (by_status || !S_ISREG(status.st_mode) || ((status.st_mode ^ entry->mode) & S_IXUSR)) {
        return true;
    }
    const GitObject blob = git_object_read(scratch, &repository->objects, id);
    Text content = text_new(scratch);
    Error differs;
    return blob.type != GIT_BLOB || !file_read(path, blob.size, &content, &differs) ||
           content.length != blob.size || memcmp(text_string(&content), blob.bytes, blob.size) != 0;
}

bool git_changes_uncommitted(GitRepository *repository, const GitFilter *files,
                             const GitFilter *directories, bool by_status, GitChanges *changes)
{
    Arena *arena = repository->arena;
    const size_t hash_size = repository->objects.hash_size;
    const char *head = git_resolve(repository, "HEAD");
    GitIndexEntries entries = {0};
    GitChanges committed = {0};
    size_t scanned = 0;
    if (!head ||
        !compare_commits(&(Comparison){repository, files, directories, &committed}, NULL, head) ||
        !git_index_list(arena, repository->workspace.git_directory, hash_size, files->wants,
                        files->context, &entries, &scanned) ||
        !git_objects_spend(&repository->objects, scanned * ENTRY_WORK)) {
        return false;
    }
    /* Both lists are sorted by path. */
    for (size_t i = 0, k = 0; i < entries.count || k < committed.count;) {
        int order = i < entries.count ? -1 : 1;
        if (i < entries.count && k < committed.count) {
            order = strcmp(entries.items[i].path, committed.items[k].path);
        }
        const char *path = order > 0 ? committed.items[k].path : entries.items[i].path;
        const char *id = order ? NULL : git_id_format(arena, entries.items[i].hash, hash_size);
        if (order || !str_equal(id, committed.items[k].new_id) ||
            is_modified(repository, &entries.items[i], id, by_status)) {
            VECTOR_PUSH(arena, changes, (GitChange){.path = path});
        }
        i += order <= 0;
        k += order >= 0;
    }
    return true;
}
