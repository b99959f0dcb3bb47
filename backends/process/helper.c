#include "backends/process/helper.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

static bool own_program(char path[PATH_MAX])
{
#ifdef __APPLE__
    char named[PATH_MAX];
    return _NSGetExecutablePath(named, &(uint32_t){sizeof named}) == 0 && realpath(named, path);
#else
    return realpath("/proc/self/exe", path) != NULL;
#endif
}

const char *helper_find(Arena *arena, const char *name)
{
    Strings directories = {0};
    char program[PATH_MAX];
    if (own_program(program)) {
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
