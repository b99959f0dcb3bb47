#include "engine/sandbox/closed_copies.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/scratch.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const Places *places;
    Strings writable;
    Strings *notes;
} Removal;

static void remove_if_copied(void *context, const char *directory, const char *name, NameKind kind)
{
    const Removal *removal = context;
    if (kind != NAME_LINK) {
        return;
    }
    AUTO_ARENA Arena *scratch = arena_child(removal->arena);
    const char *root = removal->places->workspace.root;
    const char *parent = *directory ? path_join(scratch, root, directory) : root;
    const char *path = path_join(scratch, parent, name);
    if (secret_naming(places_secret_kinds(removal->places), path) == SECRET_NEVER ||
        !path_within_any(&removal->writable, path)) {
        return;
    }
    AUTO_CLOSE int base = scratch_open_directory(parent);
    char target[sizeof CLOSED_STAND_IN];
    if (base >= 0 && readlinkat(base, name, target, sizeof target) == sizeof target - 1 &&
        memcmp(target, CLOSED_STAND_IN, sizeof target - 1) == 0 && unlinkat(base, name, 0) == 0) {
        strings_pushf(removal->arena, removal->notes,
                      "%s was not copied, since its original is a secret file; to include it, add "
                      "--read for the original",
                      path_below(root, path));
    }
}

void closed_copies_remove(Arena *arena, const RunSpec *spec, Strings *notes)
{
    Removal removal = {arena, spec->places,
                       capset_values(arena, &spec->capabilities->access, CAP_WRITE), notes};
    Error unsearched; /* then the links stay */
    const NameIndex *index = places_name_index(spec->places, &unsearched);
    if (index) {
        name_index_visit(index, remove_if_copied, &removal);
    }
}
