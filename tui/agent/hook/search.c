#include "tui/agent/hook/search.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/git_ignore.h"

#include <fnmatch.h>
#include <string.h>

enum { MOST_GLOBS = 256, LONGEST_WORD = 256 };

/* False for what it does not understand, or for too many. */
static bool expand_braces(Arena *arena, const char *glob, Strings *globs)
{
    const char *close = strchr(glob, '}');
    const char *open = close ? memrchr(glob, '{', (size_t)(close - glob)) : NULL;
    if (!open) {
        const Strings pieces = strings_split(arena, glob, ',');
        strings_extend(arena, globs, &pieces);
        strings_push(arena, globs, glob);
        return !strpbrk(glob, "{}(") && globs->count <= MOST_GLOBS;
    }
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
        const char *expanded = str_format(arena, "%.*s%.*s%s", (int)(open - glob), glob,
                                          (int)strcspn(choice, ",}"), choice, close + 1);
        if (!expand_braces(arena, expanded, globs)) {
            return false;
        }
    }
    return true;
}

/* The globs for a name that the filter asks for. What it excludes is no help, and is dropped. */
static Strings wanted_names(Arena *arena, const char *filter)
{
    const Strings words = strings_split(arena, filter ? filter : "", ' ');
    Strings globs = {0};
    for (size_t i = 0; i < words.count; i++) {
        if (strlen(words.items[i]) > LONGEST_WORD ||
            !expand_braces(arena, words.items[i], &globs)) {
            return STRINGS(arena, "*");
        }
    }
    Strings names = {0};
    for (size_t i = 0; i < globs.count; i++) {
        if (globs.items[i][0] != '!') {
            strings_push(arena, &names, path_name(globs.items[i]));
        }
    }
    return names;
}

bool search_reads(Arena *arena, const Places *places, const char *tree, const char *filter,
                  const char *path)
{
    const Strings names = wanted_names(arena, filter);
    const bool is_directory = file_is_directory(path);
    for (size_t i = 0; i < names.count; i++) {
        if (is_directory || fnmatch(names.items[i], path_name(path), FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return !names.count && !git_ignores(arena, places->host, places->workspace.root, tree, path);
}

bool search_seeks_env_files(Arena *arena, const char *filter)
{
    const Strings names = wanted_names(arena, filter);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if ((*name == '.' || strstr(name, "env")) &&
            (fnmatch(name, ".env", 0) == 0 || fnmatch(name, ".env.local", 0) == 0)) {
            return true;
        }
    }
    return false;
}
