#include "engine/sandbox/view/git_overrides.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/environment.h"

#include <inttypes.h>

enum { LARGEST_FILE = 1024 * 1024 };

const char *git_override_read(Arena *arena, const FsView *view, const char *path)
{
    const char *resolved = path_resolve(arena, path);
    const ViewEntry *around = view_at(view, resolved);
    Text content = text_new(arena);
    Error ignored;
    return around && around->origin == ORIGIN_HOST && around->access != VIEW_HIDDEN &&
                   file_read_text(resolved, LARGEST_FILE, &content, &ignored)
               ? text_string(&content)
               : "";
}

void git_override_set(Arena *arena, Strings *environment, const char *key, const char *value)
{
    const char *given = environment_get(environment, "GIT_CONFIG_COUNT");
    int64_t count = 0;
    if (!given || !str_to_number(given, &count) || count == INT64_MAX) {
        count = 0;
    }
    environment_set(arena, environment, str_format(arena, "GIT_CONFIG_KEY_%" PRId64, count), key);
    environment_set(arena, environment, str_format(arena, "GIT_CONFIG_VALUE_%" PRId64, count),
                    value);
    environment_set(arena, environment, "GIT_CONFIG_COUNT",
                    str_format(arena, "%" PRId64, count + 1));
}
