#include "engine/changes/changes.h"

#include "engine/base/path.h"

#include <stdlib.h>
#include <string.h>

const char *change_kind_name(ChangeKind kind)
{
    static const char *const NAMES[] = {"added", "modified", "deleted"};
    return NAMES[kind];
}

const char *node_type_name(NodeType type)
{
    static const char *const NAMES[] = {"nothing", "file",   "directory", "symlink",
                                        "FIFO",    "socket", "device"};
    return NAMES[type];
}

bool change_is_git_detail(const Change *change)
{
    return path_within(".git", change->path) && !change->is_protected;
}

static int compare_paths(const void *left, const void *right)
{
    const char *first = ((const Change *)left)->path;
    const char *second = ((const Change *)right)->path;
    return strcmp(str_equal(first, ".") ? "" : first, str_equal(second, ".") ? "" : second);
}

void changes_sort(ChangeSet *set)
{
    if (set->changes.count) {
        qsort(set->changes.items, set->changes.count, sizeof(Change), compare_paths);
    }
}

const Change *changes_find(const ChangeSet *set, const char *path)
{
    if (!set->changes.count) {
        return NULL;
    }
    const Change wanted = {.path = path};
    return bsearch(&wanted, set->changes.items, set->changes.count, sizeof wanted, compare_paths);
}
