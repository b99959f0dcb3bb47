#include "engine/base/path.h"

#include "engine/base/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS_FOLLOWED = 40 };

const char *path_join(Arena *arena, const char *directory, const char *path)
{
    if (path[0] == '/') {
        return path;
    }
    Text joined = text_new(arena);
    text_add(&joined, directory);
    text_add(&joined, str_ends_with(directory, "/") ? "" : "/");
    text_add(&joined, path);
    return text_string(&joined);
}

static void drop_component(Text *path)
{
    size_t length = path->length;
    while (length && path->bytes[length - 1] != '/') {
        length--;
    }
    text_truncate(path, length ? length - 1 : 0);
}

/* Applies the next component of `*rest` to `path`. True when that added a name. */
static bool take_component(Text *path, const char **rest)
{
    const char *name = *rest + strspn(*rest, "/");
    const size_t length = strcspn(name, "/");
    *rest = name + length;
    if (length == 0 || (length == 1 && name[0] == '.')) {
        return false;
    }
    if (length == 2 && name[0] == '.' && name[1] == '.') {
        drop_component(path);
        return false;
    }
    text_add_char(path, '/');
    text_add_bytes(path, name, length);
    return true;
}

const char *path_normalise(Arena *arena, const char *absolute)
{
    Text path = text_new(arena);
    while (*absolute) {
        take_component(&path, &absolute);
    }
    return path.length ? text_string(&path) : "/";
}

static bool depends_on_reader(const char *path)
{
    return path_within("/proc", path) || path_within("/dev/fd", path) ||
           str_starts_with(path, "/dev/std");
}

const char *path_resolve(Arena *arena, const char *absolute)
{
    return path_resolve_below(arena, "/", absolute);
}

const char *path_resolve_below(Arena *arena, const char *directory, const char *relative)
{
    Text path = text_new(arena);
    text_add(&path, str_equal(directory, "/") ? "" : directory);
    const char *rest = relative;
    size_t links_left = MOST_LINKS_FOLLOWED;
    size_t missing_from = SIZE_MAX; /* nothing below a missing name can be a link */

    while (*rest) {
        if (!take_component(&path, &rest)) {
            missing_from = path.length < missing_from ? SIZE_MAX : missing_from;
            continue;
        }
        if (missing_from != SIZE_MAX || !links_left || depends_on_reader(text_string(&path))) {
            continue;
        }
        char target[PATH_MAX];
        const ssize_t length = readlink(text_string(&path), target, sizeof target);
        if (length <= 0) {
            missing_from = errno == EINVAL ? SIZE_MAX : path.length;
            continue;
        }
        links_left--;
        rest = str_format(arena, "%.*s%s", (int)length, target, rest);
        drop_component(&path);
        if (target[0] == '/') {
            text_truncate(&path, 0);
        }
    }
    return path.length ? text_string(&path) : "/";
}

const char *path_resolve_entry(Arena *arena, const char *absolute)
{
    const char *name = path_name(absolute);
    if (!*name || str_equal(name, ".") || str_equal(name, "..")) {
        return path_resolve(arena, absolute);
    }
    return path_join(arena, path_resolve(arena, path_parent(arena, absolute)), name);
}

const char *path_expand_home(Arena *arena, const char *home, const char *path)
{
    if (str_equal(path, "~")) {
        return home;
    }
    return str_starts_with(path, "~/") ? str_format(arena, "%s%s", home, path + 1) : path;
}

const char *path_abbreviate_home(Arena *arena, const char *home, const char *path)
{
    if (str_equal(home, "/") || !path_within(home, path)) {
        return path;
    }
    return str_format(arena, "~%s", path + strlen(home));
}

const char *path_parent(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash != path ? str_copy_n(arena, path, (size_t)(slash - path)) : "/";
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_within(const char *tree, const char *path)
{
    size_t length = 0;
    for (; tree[length]; length++) {
        if (path[length] != tree[length]) {
            return false;
        }
    }
    return path[length] == '\0' || path[length] == '/' || str_equal(tree, "/");
}

bool path_within_any(const Strings *trees, const char *path)
{
    for (size_t i = 0; i < trees->count; i++) {
        if (path_within(trees->items[i], path)) {
            return true;
        }
    }
    return false;
}

const char *path_below(const char *tree, const char *path)
{
    const char *rest = path + strlen(tree);
    return rest + strspn(rest, "/");
}

static const char *next_component(const char *path)
{
    path += strcspn(path, "/");
    return path + strspn(path, "/");
}

static bool component_matches(const char *glob, const char *path)
{
    const size_t glob_length = strcspn(glob, "/");
    const size_t name_length = strcspn(path, "/");
    if (strcspn(glob, "/*?[\\") == glob_length) {
        return glob_length == name_length && memcmp(glob, path, name_length) == 0;
    }
    if (glob_length >= PATH_MAX || name_length > NAME_MAX) {
        return false; /* no file has such a name */
    }
    char pattern[PATH_MAX];
    char name[NAME_MAX + 1];
    memcpy(pattern, glob, glob_length);
    pattern[glob_length] = '\0';
    memcpy(name, path, name_length);
    name[name_length] = '\0';
    return fnmatch(pattern, name, 0) == 0;
}

static bool is_ordinary(char character)
{
    static const bool SPECIAL[UCHAR_MAX + 1] = {
        ['\0'] = true, ['*'] = true, ['?'] = true, ['['] = true, ['\\'] = true};
    return !SPECIAL[(unsigned char)character];
}

/* Most globs part from a path before their first wildcard, which is quick to see. */
static inline bool differs_plainly(const char *glob, const char *path)
{
    while (*glob == *path && is_ordinary(*glob)) {
        glob++;
        path++;
    }
    return is_ordinary(*glob) && *glob != '/' && *path != '/';
}

bool path_within_glob(const char *glob, const char *path)
{
    /* Only the latest `**` is ever retried, which keeps the time polynomial. */
    const char *retry_glob = NULL;
    const char *retry_path = NULL;

    glob += strspn(glob, "/");
    path += strspn(path, "/");
    while (*glob) {
        if (str_starts_with(glob, "**") && strcspn(glob, "/") == 2) {
            glob = next_component(glob);
            retry_glob = glob;
            retry_path = path;
        } else if (*path && component_matches(glob, path)) {
            glob = next_component(glob);
            path = next_component(path);
        } else if (retry_glob && *retry_path) {
            retry_path = next_component(retry_path);
            glob = retry_glob;
            path = retry_path;
        } else {
            return false;
        }
    }
    return true;
}

bool path_glob_may_enter(const char *glob, const char *tree)
{
    const size_t length = strlen(tree);
    return strncmp(glob, tree, length) == 0 || !differs_plainly(glob, tree);
}

bool path_within_any_glob(const Strings *globs, const char *path)
{
    for (size_t i = 0; i < globs->count; i++) {
        if (!differs_plainly(globs->items[i], path) && path_within_glob(globs->items[i], path)) {
            return true;
        }
    }
    return false;
}

bool path_has_glob(const char *path)
{
    return strpbrk(path, "*?[") != NULL;
}

const char *path_escape_glob(Arena *arena, const char *path)
{
    if (!strpbrk(path, "*?[\\")) {
        return path;
    }
    Text glob = text_new(arena);
    while (*path) {
        text_add(&glob, is_ordinary(*path) ? "" : "\\");
        const size_t length = 1 + strcspn(path + 1, "*?[\\");
        text_add_bytes(&glob, path, length);
        path += length;
    }
    return text_string(&glob);
}
