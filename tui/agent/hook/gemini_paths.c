#include "tui/agent/hook/gemini_paths.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* It decodes a path once in each function that the path goes through. */
enum { MOST_DECODINGS = 8, HEXADECIMAL = 16 };

static const char *decode(Arena *arena, const char *path)
{
    Text decoded = text_new(arena);
    for (; *path; path++) {
        if (*path == '%' && isxdigit((unsigned char)path[1]) && isxdigit((unsigned char)path[2])) {
            const char byte =
                (char)strtol((const char[]){path[1], path[2], '\0'}, NULL, HEXADECIMAL);
            text_add_bytes(&decoded, &byte, byte != '\0');
            path += 2;
        } else {
            text_add_char(&decoded, *path);
        }
    }
    return text_string(&decoded);
}

static const char *without_at_sign(const char *path)
{
    const char *name = str_starts_with(path, "./") ? path + 2 : path;
    return *name == '@' ? name + 1 + strspn(name + 1, "/\\") : path;
}

/* An address has a host before its path, and may have a query or a fragment after it. */
static const char *without_scheme(Arena *arena, const char *path)
{
    if (!str_starts_with(path, "file://")) {
        return path;
    }
    const char *rest = path + strlen("file://");
    rest += strcspn(rest, "/");
    return str_copy_n(arena, rest, strcspn(rest, "?#"));
}

static Strings spellings_of(Arena *arena, const Host *host, const char *written)
{
    const char *bare = without_at_sign(written);
    const Strings starts =
        STRINGS(arena, written, bare, without_scheme(arena, bare), written + (*written == '@'));
    Strings paths = {0};
    for (size_t i = 0; i < starts.count; i++) {
        const char *path = path_join(arena, host->cwd, starts.items[i]);
        for (int round = 0; round <= MOST_DECODINGS && !strings_contain(&paths, path); round++) {
            strings_push(arena, &paths, path);
            path = decode(arena, path);
        }
    }
    return paths;
}

/* `replace` looks for a missing relative path in all its directories, of which the hook knows only
 * one. An empty old_string makes a new file. */
static bool would_search(const HookCall *call, const Strings *spellings)
{
    for (size_t i = 0; i < spellings->count; i++) {
        if (file_exists(spellings->items[i])) {
            return false;
        }
    }
    return str_equal(call->tool, "replace") && *call->targets.items[0].path != '/' &&
           json_string_length(json_object_get(call->input, "old_string")) > 0;
}

static const char *search(Arena *arena, const Host *host, const char *name, Error *error)
{
    const char *glob = str_format(arena, "%s/**/%s", path_escape_glob(arena, host->cwd),
                                  path_escape_glob(arena, path_name(name)));
    Strings named = {0};
    Strings found = {0};
    path_glob_expand(arena, glob, host->cwd, &named);
    for (size_t i = 0; i < named.count; i++) {
        const char *below = path_below(host->cwd, named.items[i]);
        if (str_ends_with(below, name) && !strstr(below, "node_modules/")) {
            strings_push(arena, &found, named.items[i]);
        }
    }
    if (found.count > 1) {
        error_set(error, "several files are called %s; give its path in full", name);
        return NULL;
    }
    return found.count ? found.items[0] : path_join(arena, host->cwd, name);
}

static void add_targets(Arena *arena, HookCall *call, const Strings *paths, const char *filter)
{
    for (size_t i = 0; i < paths->count; i++) {
        VECTOR_PUSH(arena, &call->targets, (HookTarget){paths->items[i], filter});
    }
}

const HookCall *gemini_paths_resolve(Arena *arena, const Host *host, const HookCall *call,
                                     const char **pinned, Error *error)
{
    HookCall *resolved = ARENA_NEW(arena, HookCall);
    *resolved = *call;
    resolved->targets.capacity = resolved->targets.count; /* the first push copies them */
    for (size_t i = 0; i < call->targets.count; i++) {
        const HookTarget *target = &call->targets.items[i];
        Strings paths = spellings_of(arena, host, target->path);
        add_targets(arena, resolved, &paths, target->filter);
        if (i == 0 && would_search(call, &paths)) {
            *pinned = search(arena, host, without_at_sign(target->path), error);
            if (!*pinned) {
                return NULL;
            }
            paths = spellings_of(arena, host, *pinned);
            add_targets(arena, resolved, &paths, NULL);
        }
    }
    return resolved;
}
