#include "engine/caps/protected_changes.h"

#include "engine/base/path.h"
#include "engine/caps/protected.h"

#include <string.h>

static bool is_protected(const void *context, const char *path)
{
    const ProtectedFiles *files = context;
    return path_within_any(&files->entries, path) ||
           (places_has_protected_name(files->places, path) &&
            !path_within_any(&files->products, path));
}

static bool leads_to_protected(const void *context, const char *directory)
{
    const ProtectedFiles *files = context;
    for (size_t i = 0; i < files->entries.count; i++) {
        if (path_within(directory, files->entries.items[i])) {
            return true;
        }
    }
    return is_protected(files, directory);
}

static void add_below(Arena *arena, const char *root, const Strings *paths, Strings *relative)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (path_within(root, paths->items[i]) && !str_equal(root, paths->items[i])) {
            strings_push(arena, relative, path_below(root, paths->items[i]));
        }
    }
}

const ProtectedFiles *protected_files_new(Arena *arena, const Places *places, const char *root)
{
    ProtectedFiles *files = ARENA_NEW(arena, ProtectedFiles);
    *files = (ProtectedFiles){.places = places,
                              .root = root,
                              .files = {is_protected, files},
                              .directories = {leads_to_protected, files}};
    const Strings entries = protected_entries(arena, places);
    add_below(arena, root, &entries, &files->entries);
    add_below(arena, root, &places_protected(places)->resolved, &files->entries);
    add_below(arena, root, &places_protected(places)->products, &files->products);
    return files;
}

const char *protected_files_grant(Arena *arena, const ProtectedFiles *files, const char *file)
{
    /* git replaces a file, so it needs the outermost protected directory around it. */
    char *outermost = str_copy(arena, file);
    for (char *slash = strchr(outermost, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (is_protected(files, outermost)) {
            break;
        }
        *slash = '/';
    }
    const char *path = path_join(arena, files->root, outermost);
    return str_equal(path_resolve_entry(arena, path), path) ? path_resolve(arena, path) : NULL;
}
