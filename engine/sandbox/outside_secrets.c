#include "engine/sandbox/outside_secrets.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"
#include "engine/caps/system_modes.h"
#include "engine/formats/bundle.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

enum { SETTINGS_DEPTH = 8, PROGRAMS_DEPTH = 2, MOST_GRANTED_DIRECTORIES = 5000 };

typedef struct {
    Arena *arena;
    const Places *places;
    Strings public_keys; /* globs */
    OutsideSecrets found;
} Search;

static bool is_secret_file(const Search *search, const char *path)
{
    const Places *places = search->places;
    return secret_naming(places_secret_kinds(places), path) != SECRET_NEVER &&
           !path_within_any_glob(&search->public_keys, path) && places_is_secret_file(places, path);
}

static void search_directory(Search *search, const char *directory, mode_t mode, int depth)
{
    DIR *listing = depth ? opendir(directory) : NULL;
    if (!listing) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat status;
        if (entry->d_type == DT_LNK || str_equal(entry->d_name, ".") ||
            str_equal(entry->d_name, "..") ||
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            continue;
        }
        const char *path = path_join(search->arena, directory, entry->d_name);
        if (system_leaves_out(search->places, path)) {
            continue;
        }
        if (S_ISREG(status.st_mode) && is_secret_file(search, path)) {
            strings_push(search->arena, &search->found.secret_files, path);
        } else if (system_mode_restricts(path, &status, mode) ||
                   path_within_any_glob(&search->places->denied, path)) {
            strings_push(search->arena, &search->found.restricted, path);
        } else if (S_ISDIR(status.st_mode)) {
            search_directory(search, path, status.st_mode, depth - 1);
        }
    }
    (void)closedir(listing); /* it was only read */
}

/* Appends the subdirectories to `pending`. What git tracks is no secret, and nor is a file of a
 * vendored crate, which cargo insists on reading. */
static void search_granted_directory(Search *search, const char *tree, const char *directory,
                                     Strings *pending)
{
    const Places *places = search->places;
    SecretKinds *kinds = places_secret_kinds(places);
    const bool is_searched =
        places_classify(places, directory, false) == PLACE_OUTSIDE &&
        !str_equal(path_name(directory), ".git") &&
        !file_exists(path_join(search->arena, directory, ".cargo-checksum.json")) &&
        !name_index_leaves_out(search->arena, tree, &places->unsearched,
                               path_join(search->arena, directory, "x"));
    DIR *listing = is_searched ? opendir(directory) : NULL;
    if (!listing) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_type == DT_LNK || str_equal(entry->d_name, ".") ||
            str_equal(entry->d_name, "..")) {
            continue;
        }
        const char *path = path_join(search->arena, directory, entry->d_name);
        if (entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN && file_is_directory(path))) {
            strings_push(search->arena, pending, path);
        } else if (secret_by_itself(search->arena, places->host, "/", kinds, path)) {
            strings_push(search->arena, &search->found.secret_files, path);
        }
    }
    (void)closedir(listing); /* it was only read */
}

/* The nearest directories first, since a tree may be as large as the machine. */
static void search_granted(Search *search, const char *tree)
{
    Strings pending = STRINGS(search->arena, tree);
    for (size_t i = 0; i < pending.count && i < MOST_GRANTED_DIRECTORIES; i++) {
        search_granted_directory(search, tree, pending.items[i], &pending);
    }
}

OutsideSecrets outside_secrets_find(Arena *arena, const Places *places, const CapSet *access)
{
    const DocNode *data = bundle_find("data/paths.yaml");
    Search search = {.arena = arena,
                     .places = places,
                     .public_keys = bundle_strings(arena, doc_get(data, "public_keys"))};
    const Strings written = capset_values(arena, access, CAP_WRITE);
    for (size_t i = 0; i < access->count; i++) {
        const Capability *granted = &access->items[i];
        if (granted->kind == CAP_READ && !path_within_any(&written, granted->value)) {
            search_granted(&search, granted->value);
        }
    }
    const Strings globs = bundle_strings(arena, doc_get(data, "searched"));
    const char *home = path_escape_glob(arena, places->host->home);
    Strings paths = {0};
    for (size_t i = 0; i < globs.count; i++) {
        path_glob_expand(arena, path_expand_home(arena, home, globs.items[i]), "/", &paths);
    }
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        if (stat(paths.items[i], &status) != 0) {
            continue;
        }
        const char *path = path_resolve(arena, paths.items[i]);
        if (S_ISDIR(status.st_mode)) {
            search_directory(&search, path, status.st_mode,
                             system_is_settings(path) ? SETTINGS_DEPTH : PROGRAMS_DEPTH);
        } else if (is_secret_file(&search, path)) {
            strings_push_unique(arena, &search.found.secret_files, path);
        }
    }
    return search.found;
}
