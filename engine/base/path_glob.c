#include "engine/base/path_glob.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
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
static void take_if_unlisted(Arena *arena, const char *directory, Strings *paths)
{
    if (errno == EACCES && !path_within("/sys", directory)) {
        strings_push(arena, paths, directory);
    }
}

/* The globs whose ** starts at one directory, so that it is walked once for all of them. */
typedef struct {
    const char *start;
    Strings globs;
    Strings last_names; /* of each: its last component that is not ** */
} Walk;

typedef struct {
    Arena *arena;
    const char *tree;
    Strings *paths;
    VECTOR(Walk) walks;
} Expansion;

/* No directory above the entry has matched, so a glob can end only in the entry's own name. */
static bool matches_entry(const Walk *walk, const char *path, const char *name)
{
    for (size_t i = 0; i < walk->globs.count; i++) {
        if (path_within_glob(walk->last_names.items[i], name) &&
            path_within_glob(walk->globs.items[i], path)) {
            return true;
        }
    }
    return false;
}

static bool is_real_directory(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Takes the matches among a directory's entries, and returns its other subdirectories. */
static Strings search_entries(const Expansion *expansion, const Walk *walk, Arena *scratch,
                              const char *directory)
{
    Strings below = {0};
    DIR *listing = opendir(directory);
    if (!listing) {
        take_if_unlisted(expansion->arena, directory, expansion->paths);
        return below;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (str_equal(entry->d_name, ".") || str_equal(entry->d_name, "..")) {
            continue;
        }
        const char *path = path_join(scratch, directory, entry->d_name);
        if (matches_entry(walk, path, entry->d_name)) {
            strings_push(expansion->arena, expansion->paths, str_copy(expansion->arena, path));
        } else if (entry->d_type == DT_DIR ||
                   (entry->d_type == DT_UNKNOWN && is_real_directory(path))) {
            strings_push(expansion->arena, &below, str_copy(expansion->arena, path));
        }
    }
    (void)closedir(listing); /* it was only read */
    return below;
}

static void search_tree(const Expansion *expansion, const Walk *walk)
{
    Arena *arena = expansion->arena;
    if (path_within_any_glob(&walk->globs, walk->start)) {
        strings_push(arena, expansion->paths, walk->start);
        return;
    }
    Strings directories =
        is_real_directory(walk->start) ? STRINGS(arena, walk->start) : (Strings){0};
    for (size_t i = 0; i < directories.count; i++) {
        AUTO_ARENA Arena *scratch = arena_child(arena);
        const Strings below = search_entries(expansion, walk, scratch, directories.items[i]);
        strings_extend(arena, &directories, &below);
    }
}

static void plan_walk(Expansion *expansion, const char *glob, const char *start)
{
    Arena *arena = expansion->arena;
    size_t at = 0;
    while (at < expansion->walks.count && !str_equal(expansion->walks.items[at].start, start)) {
        at++;
    }
    if (at == expansion->walks.count) {
        VECTOR_PUSH(arena, &expansion->walks, (Walk){.start = start});
    }
    Strings names = strings_split(arena, glob, '/');
    while (names.count > 1 && str_equal(names.items[names.count - 1], "**")) {
        names.count--;
    }
    strings_push(arena, &expansion->walks.items[at].globs, glob);
    strings_push(arena, &expansion->walks.items[at].last_names, names.items[names.count - 1]);
}

static void expand(Expansion *expansion, const char *glob)
{
    Arena *arena = expansion->arena;
    const char *tree = expansion->tree;
    const char *rest = NULL;
    const char *base = split_base(arena, glob, &rest);
    if (!*rest) {
        strings_push(arena, expansion->paths, base);
        return;
    }
    const size_t length = strcspn(rest, "/");
    if (length == 2 && str_starts_with(rest, "**")) {
        if (path_within(tree, base) || path_within(base, tree)) {
            plan_walk(expansion, glob, path_within(tree, base) ? base : tree);
        }
        return;
    }
    const char *pattern = str_format(arena, "/%.*s", (int)length, rest);
    Strings names = {0};
    Error ignored;
    if (!directory_list(arena, base, &names, &ignored)) {
        take_if_unlisted(arena, base, expansion->paths);
    }
    for (size_t i = 0; i < names.count; i++) {
        if (path_within_glob(pattern, names.items[i])) {
            const char *match = path_escape_glob(arena, path_join(arena, base, names.items[i]));
            expand(expansion, str_format(arena, "%s%s", match, rest + length));
        }
    }
}

void path_globs_expand(Arena *arena, const Strings *globs, const char *tree, Strings *paths)
{
    Expansion expansion = {.arena = arena, .tree = tree, .paths = paths};
    for (size_t i = 0; i < globs->count; i++) {
        expand(&expansion, globs->items[i]);
    }
    const size_t first = paths->count;
    for (size_t i = 0; i < expansion.walks.count; i++) {
        search_tree(&expansion, &expansion.walks.items[i]);
    }
    if (paths->count > first) {
        qsort(paths->items + first, paths->count - first, sizeof *paths->items, compare_paths);
    }
}

void path_glob_expand(Arena *arena, const char *glob, const char *tree, Strings *paths)
{
    path_globs_expand(arena, &(Strings){&glob, 1, 0}, tree, paths);
}

bool glob_list_matches(const char *const *globs, const char *text)
{
    while (*globs && fnmatch(*globs, text, 0) != 0) {
        globs++;
    }
    return *globs;
}
