#include "engine/manifest/parameters.h"

const Binding *manifest_binding(const Manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->bindings.count; i++) {
        if (str_equal(manifest->bindings.items[i].name, name)) {
            return &manifest->bindings.items[i];
        }
    }
    return NULL;
}

Strings manifest_names(Arena *arena, const Manifest *manifest)
{
    Strings names = {0};
    for (size_t i = 0; i < manifest->bindings.count; i++) {
        strings_push(arena, &names, manifest->bindings.items[i].name);
    }
    strings_extend(arena, &names, &manifest->parameters);
    return names;
}
