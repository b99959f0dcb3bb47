#include "engine/base/path_glob.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* Splits a glob before its first component with a wildcard. */
static const char *split_base(Arena *arena, const char *glob, const char **rest)
{
    if (!strpbrk(glob, "*?[\\")) {
        *rest = "";
        return glob;
    }
    Text base = text_new(arena);
    size_t complete = 0;
    const char *next = glob;
    for (*rest = glob; *next && !strchr("*?[", *next); next++) {
        if (*next == '/') {
            complete = base.length;
            *rest = next + 1;
        }
        next += next[0] == '\\' && next[1];
        text_add_char(&base, *next);
    }
    if (*next) {
        text_truncate(&base, complete);
    } else {
        *rest = "";
    }
    return base.length ? text_string(&base) : "/";
}

const char *path_glob_base(Arena *arena, const char *glob)
{
    const char *rest = NULL;
    return split_base(arena, glob, &rest);
}

/* A directory that may be entered but not listed could hold any match, so it counts as one. */
static Strings list_or_take(Arena *arena, const char *directory, Strings *paths)
{
    Strings names = {0};
    Error ignored;
    if (!directory_list(arena, directory, &names, &ignored) && errno == EACCES &&
        !path_within("/sys", directory)) {
        strings_push(arena, paths, directory);
    }
    return names;
}

static void search_tree(Arena *arena, const char *glob, const char *path, Strings *paths)
{
    if (path_within_glob(glob, path)) {
        strings_push(arena, paths, str_copy(arena, path));
        return;
    }
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return;
    }
    const Strings names = list_or_take(arena, path, paths);
    for (size_t i = 0; i < names.count; i++) {
        search_tree(arena, glob, path_join(arena, path, names.items[i]), paths);
    }
}

void path_glob_expand(Arena *arena, const char *glob, const char *tree, Strings *paths)
{
    const char *rest = NULL;
    const char *base = split_base(arena, glob, &rest);
    if (!*rest) {
        strings_push(arena, paths, base);
        return;
    }
    const size_t length = strcspn(rest, "/");
    if (length == 2 && str_starts_with(rest, "**")) {
        if (path_within(tree, base) || path_within(base, tree)) {
            search_tree(arena, glob, path_within(tree, base) ? base : tree, paths);
        }
        return;
    }
    const char *pattern = str_format(arena, "/%.*s", (int)length, rest);
    const Strings names = list_or_take(arena, base, paths);
    for (size_t i = 0; i < names.count; i++) {
        if (path_within_glob(pattern, names.items[i])) {
            const char *match = path_escape_glob(arena, path_join(arena, base, names.items[i]));
            path_glob_expand(arena, str_format(arena, "%s%s", match, rest + length), tree, paths);
        }
    }
}
