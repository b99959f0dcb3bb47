#include "engine/workspace/git_tracking.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/git_index.h"
#include "engine/workspace/workspace.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *relative;
    size_t position;
} Wanted;

void git_tops_above(Arena *arena, const char *top, const char *path, Strings *tops)
{
    while (path_within(top, path) && !str_equal(top, path)) {
        path = path_parent(arena, path);
        if (file_exists(path_join(arena, path, ".git"))) {
            strings_push_unique(arena, tops, path);
        }
    }
}

static int compare_wanted(const void *left, const void *right)
{
    return strcmp(((const Wanted *)left)->relative, ((const Wanted *)right)->relative);
}

static void ask_repository(Arena *arena, const Host *host, const char *top, const Strings *paths,
                           bool *tracked)
{
    VECTOR(Wanted) wanted = {0};
    for (size_t i = 0; i < paths->count; i++) {
        if (!tracked[i] && path_within(top, paths->items[i])) {
            VECTOR_PUSH(arena, &wanted, (Wanted){path_below(top, paths->items[i]), i});
        }
    }
    Workspace repository;
    Error gone; /* then it tracks nothing */
    if (!wanted.count || !workspace_find(arena, host, top, &repository, &gone) ||
        !repository.git_directory) {
        return;
    }
    qsort(wanted.items, wanted.count, sizeof *wanted.items, compare_wanted);
    Strings sorted = {0};
    for (size_t i = 0; i < wanted.count; i++) {
        strings_push(arena, &sorted, wanted.items[i].relative);
    }
    const bool *answers = git_index_tracks_each(arena, repository.git_directory, &sorted);
    for (size_t i = 0; i < wanted.count; i++) {
        tracked[wanted.items[i].position] = answers[i];
    }
}

bool *git_tracks_each(Arena *arena, const Host *host, const Strings *tops, const Strings *paths)
{
    bool *tracked = arena_array(arena, paths->count + 1, sizeof *tracked);
    for (size_t i = 0; i < tops->count; i++) {
        AUTO_ARENA Arena *scratch = arena_child(arena);
        ask_repository(scratch, host, tops->items[i], paths, tracked);
    }
    return tracked;
}
