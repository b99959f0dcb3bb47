#include "engine/manifest/parameters.h"

bool manifest_word_is_code(const Manifest *manifest, size_t position)
{
    for (size_t i = 0; i < manifest->code_words.count; i++) {
        if (manifest->code_words.items[i] == position) {
            return true;
        }
    }
    return false;
}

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
