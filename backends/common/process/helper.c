#include "backends/common/process/helper.h"

#include "engine/base/path.h"
#include "engine/base/platform.h"

#include <limits.h>
#include <unistd.h>

const char *helper_find(Arena *arena, const Host *host, const char *name)
{
    Strings directories = {0};
    char program[PATH_MAX];
    if (!host->embedded && platform_own_path(program)) {
        const char *beside = path_parent(arena, program);
        directories = STRINGS(arena, beside, path_join(arena, beside, HELPERS_FROM_PROGRAM));
    }
    strings_push(arena, &directories, HELPERS_DIRECTORY);
    for (size_t i = 0; i < directories.count; i++) {
        const char *path = path_normalise(arena, path_join(arena, directories.items[i], name));
        if (access(path, X_OK) == 0) {
            return path;
        }
    }
    return NULL;
}
