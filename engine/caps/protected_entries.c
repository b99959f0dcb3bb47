#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/caps/protected.h"

Strings protected_entries(Arena *arena, const Places *places)
{
    const ProtectedPaths *found = places_protected(places);
    Strings paths = {0};
    Strings inner = STRINGS(arena, "modules", "worktrees");
    strings_extend(arena, &inner, &places->protected_git);
    for (size_t i = 0; i < found->git_directories.count; i++) {
        for (size_t k = 0; k < inner.count; k++) {
            const char *path = path_join(arena, found->git_directories.items[i], inner.items[k]);
            if (file_exists(path)) {
                strings_push(arena, &paths, path);
            }
        }
    }
    const Strings *const lists[] = {&found->names, &found->hook_directories, &found->config_files,
                                    &found->programs};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t k = 0; k < lists[i]->count; k++) {
            strings_push(arena, &paths, path_resolve_entry(arena, lists[i]->items[k]));
        }
    }
    return paths;
}
