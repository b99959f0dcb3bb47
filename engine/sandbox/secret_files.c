#include "engine/sandbox/secret_files.h"

#include "engine/base/path.h"
#include "engine/sandbox/env_files.h"

static bool is_named(const CapSet *access, const char *path)
{
    return capset_has(access, CAP_READ, path) || capset_has(access, CAP_WRITE, path);
}

bool secret_files_closed(Arena *arena, const RunSpec *spec, Strings *paths, Error *error)
{
    const CapSet *access = &spec->capabilities->access;
    Strings all = {0};
    if (!env_files_find(arena, spec->places, &all, error)) {
        return false;
    }
    for (size_t i = 0; i < all.count; i++) {
        if (!is_named(access, all.items[i]) &&
            !is_named(access, path_resolve(arena, all.items[i]))) {
            strings_push(arena, paths, all.items[i]);
        }
    }
    return true;
}
