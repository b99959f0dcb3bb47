#include "engine/sandbox/view/view.h"

#include "engine/base/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

Shape view_shape(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0) {
        return SHAPE_MISSING;
    }
    switch (status.st_mode & S_IFMT) {
    case S_IFDIR:
        return SHAPE_DIRECTORY;
    case S_IFREG:
        return SHAPE_FILE;
    case S_IFLNK:
        return SHAPE_LINK;
    default:
        return SHAPE_SPECIAL;
    }
}

const ViewEntry *view_at(const FsView *view, const char *path)
{
    const ViewEntry *deepest = NULL;
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if (path_within(entry->path, path) &&
            (!deepest || strlen(entry->path) > strlen(deepest->path))) {
            deepest = entry;
        }
    }
    return deepest;
}

void view_put_text(Arena *arena, FsView *view, const char *path, const char *content)
{
    view_put(arena, view,
             (ViewEntry){.path = path,
                         .source = content,
                         .access = VIEW_READ,
                         .origin = ORIGIN_TEXT,
                         .shape = SHAPE_FILE});
}

void view_put(Arena *arena, FsView *view, ViewEntry entry)
{
    for (size_t i = 0; i < view->entries.count; i++) {
        if (str_equal(view->entries.items[i].path, entry.path)) {
            view->entries.items[i] = entry;
            return;
        }
    }
    VECTOR_PUSH(arena, &view->entries, entry);
}

void view_add_host(Arena *arena, FsView *view, const char *path, Shape shape, ViewAccess access,
                   ViewCause cause)
{
    VECTOR_PUSH(arena, &view->entries,
                (ViewEntry){path, path, access, ORIGIN_HOST, cause, shape, NULL});
}

/* With the slash before every other byte, nothing sorts between a directory and its content. */
static int byte_rank(char byte)
{
    return byte == '/' ? 1 : 2 * (unsigned char)byte;
}

/* At one path the later candidate has the last word, so guards follow grants. */
static int compare_entries(const void *left_entry, const void *right_entry)
{
    const ViewEntry *left = left_entry;
    const ViewEntry *right = right_entry;
    size_t i = 0;
    while (left->path[i] && left->path[i] == right->path[i]) {
        i++;
    }
    if (left->path[i] != right->path[i]) {
        return byte_rank(left->path[i]) - byte_rank(right->path[i]);
    }
    if (left->cause != right->cause) {
        return (int)left->cause - (int)right->cause;
    }
    return (int)left->origin - (int)right->origin;
}

void view_sort(FsView *view)
{
    if (view->entries.count) {
        qsort(view->entries.items, view->entries.count, sizeof(ViewEntry), compare_entries);
    }
}
