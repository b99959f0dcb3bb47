#include "engine/sandbox/env_files.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/git_index.h"

#include <dirent.h>
#include <errno.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *mark_of(Arena *arena, const Host *host, const char *path)
{
    unsigned char hash[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof hash + 1];
    (void)crypto_hash_sha256(hash, (const unsigned char *)path, strlen(path)); /* never fails */
    sodium_bin2hex(hex, sizeof hex, hash, sizeof hash);
    return str_format(arena, "%s/closed/%s", host->state_directory, hex);
}

static bool is_in_index(Arena *arena, const Workspace *workspace, const char *path)
{
    return workspace->git_directory && path_within(workspace->root, path) &&
           git_index_tracks(arena, workspace->git_directory, path_below(workspace->root, path));
}

static bool is_secret(Arena *arena, const Places *places, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode)) {
        return false; /* a directory of this name is a virtual environment */
    }
    return !is_in_index(arena, &places->workspace, path) ||
           file_exists(mark_of(arena, places->host, path));
}

static bool find_in(Arena *arena, const Places *places, const char *directory, Strings *paths,
                    Error *error)
{
    DIR *listing = opendir(directory);
    if (!listing) {
        return errno == ENOENT || error_errno(error, "cannot list %s", directory);
    }
    Strings found = {0};
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (places_is_env_file(entry->d_name)) {
            strings_push(arena, &found, path_join(arena, directory, entry->d_name));
        }
    }
    (void)closedir(listing); /* it was only read */
    for (size_t i = 0; i < found.count; i++) {
        if (is_secret(arena, places, found.items[i])) {
            strings_push(arena, paths, found.items[i]);
        }
    }
    return true;
}

bool env_files_find(Arena *arena, const Places *places, Strings *paths, Error *error)
{
    const char *root = places->workspace.root;
    const char *cwd = places->host->cwd;
    return find_in(arena, places, root, paths, error) &&
           (str_equal(cwd, root) || find_in(arena, places, cwd, paths, error));
}

/* The run may have made the repository too. */
static bool has_entered_an_index(Arena *arena, const Places *places, const char *path)
{
    Host beside = *places->host;
    beside.cwd = path_parent(arena, path);
    Workspace nearest;
    Error ignored;
    return is_in_index(arena, &places->workspace, path) ||
           (workspace_find(arena, &beside, NULL, &nearest, &ignored) &&
            !(str_equal(nearest.root, places->workspace.root) &&
              str_equal(nearest.git_directory, places->workspace.git_directory)) &&
            is_in_index(arena, &nearest, path));
}

static const char *keep_closed(Arena *arena, const char *path, const char *mark)
{
    const Text empty = text_new(arena);
    Error error;
    if (!directory_make(arena, path_parent(arena, mark), &error) ||
        !file_replace(arena, mark, &empty, &error)) {
        return str_format(arena, "%s entered git's index, so later runs can read it: %s", path,
                          error.message);
    }
    return str_format(arena,
                      "%s entered git's index during the run and stays closed; 'git rm --cached' "
                      "takes it out, or removing %s opens it",
                      path, mark);
}

void env_files_finish(Arena *arena, const RunSpec *spec, const Strings *before, Strings *notes)
{
    const CapSet *access = &spec->capabilities->access;
    for (size_t i = 0; i < before->count; i++) {
        const char *path = before->items[i];
        const char *mark = mark_of(arena, spec->places->host, path);
        if (!has_entered_an_index(arena, spec->places, path)) {
            (void)unlink(mark); /* there is seldom one, and one that stays only closes */
        } else if (!file_exists(mark) && !capset_has(access, CAP_READ, path) &&
                   !capset_has(access, CAP_WRITE, path)) {
            strings_push(arena, notes, keep_closed(arena, path, mark));
        }
    }
}

/* The command may have made a repository in any directory above the file. */
static bool is_in_previewed_index(Arena *arena, const char *root, const char *upper,
                                  const char *path)
{
    for (const char *top = path; path_within(root, top) && !str_equal(top, root);) {
        top = path_parent(arena, top);
        const char *git = str_format(arena, "%s/%s/.git", upper, path_below(root, top));
        if (git_index_tracks(arena, git, path_below(top, path))) {
            return true;
        }
    }
    return false;
}

bool env_files_check_preview(Arena *arena, const Places *places, const char *upper, Error *error)
{
    Strings secrets = {0};
    if (!env_files_find(arena, places, &secrets, error)) {
        return false;
    }
    for (size_t i = 0; i < secrets.count; i++) {
        const char *path = secrets.items[i];
        if (!is_in_index(arena, &places->workspace, path) &&
            is_in_previewed_index(arena, places->workspace.root, upper, path)) {
            return error_set(error,
                             "the command puts %s in git's index, which would open it to later "
                             "runs, so its preview is not kept",
                             path);
        }
    }
    return true;
}
