/* After a run: which of the workspace's protected names it made. They all stay where they are. */
#include "engine/base/path.h"
#include "engine/caps/protected.h"
#include "engine/sandbox/closed_copies.h"
#include "engine/sandbox/protect.h"
#include "engine/workspace/run_products.h"

enum { MOST_NAMED = 5 };

/* A clone or a move that the owner approved makes the owner's files. So may the owner, at any time
 * in a long background run. */
static bool makes_only_products(const RunSpec *spec)
{
    const CapSet *access = &spec->capabilities->access;
    for (size_t i = 0; i < access->count; i++) {
        if (access->items[i].kind == CAP_WRITE &&
            places_classify(spec->places, access->items[i].value, true) >= PLACE_PROTECTED) {
            return false;
        }
    }
    return !spec->shares_ports;
}

static bool is_in_new_directory(Arena *arena, const char *root, const NameIndex *before,
                                const char *path)
{
    const char *parent = path_parent(arena, path);
    const Strings glob = STRINGS(arena, path_escape_glob(arena, path_name(parent)));
    const Strings known = name_index_find(arena, before, &glob);
    return !str_equal(parent, root) && !strings_contain(&known, parent);
}

static void note_new_names(Arena *arena, const char *root, const Strings *paths, Strings *notes)
{
    Strings shown = {0};
    for (size_t i = 0; i < paths->count && i < MOST_NAMED; i++) {
        strings_push(arena, &shown, path_below(root, paths->items[i]));
    }
    if (shown.count) {
        strings_push(arena, notes,
                     str_format(arena,
                                "%s%s appeared during the run, and can make an editor, an agent or "
                                "git run code outside the sandbox: check before you use them",
                                strings_join(arena, &shown, ", "),
                                paths->count > shown.count ? " and more" : ""));
    }
}

void protect_record_products(Arena *arena, const RunSpec *spec, const Strings *hosts,
                             Strings *notes)
{
    const Places *places = spec->places;
    const char *root = places->workspace.root;
    const Strings writable = capset_values(arena, &spec->capabilities->access, CAP_WRITE);
    Error unsearched; /* then nothing is recorded */
    const NameIndex *index =
        path_within_any(&writable, root) ? places_name_index(places, &unsearched) : NULL;
    if (!index) {
        return;
    }
    const bool makes_products = makes_only_products(spec);
    const ProtectedPaths *before = places_protected(places);
    places_rescan(places);
    closed_copies_remove(arena, spec, notes);
    if (!makes_products) {
        return;
    }
    const ProtectedPaths *after = places_protected(places);
    Strings found = {0};
    strings_extend(arena, &found, &after->names);
    strings_extend(arena, &found, &after->git_directories);

    Strings products = {0};
    Strings others = {0};
    for (size_t i = 0; i < found.count; i++) {
        const char *path = found.items[i];
        if (strings_contain(&before->names, path) || protect_holds_any(path, hosts) ||
            strings_contain(&before->git_directories, path)) {
            continue;
        }
        const bool is_product = i >= after->names.count ||
                                strings_contain(&before->products, path) ||
                                is_in_new_directory(arena, root, index, path);
        strings_push(arena, is_product ? &products : &others, path);
    }
    run_products_record(arena, places->host, root, &products);
    note_new_names(arena, root, &others, notes);
}
