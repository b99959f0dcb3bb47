#include "engine/sandbox/secret_files.h"

#include "engine/base/path.h"
#include "engine/sandbox/protect.h"
#include "engine/workspace/git_index.h"
#include "engine/workspace/git_tracking.h"

static bool is_named(const CapSet *access, const char *path)
{
    return capset_has(access, CAP_READ, path) || capset_has(access, CAP_WRITE, path);
}

static bool add_closed(Arena *arena, const Places *places, const CapSet *access, Strings *paths,
                       Error *error)
{
    const SecretFiles *secrets = places_secret_files(places, error);
    for (size_t i = 0; secrets && i < secrets->closed.count; i++) {
        const char *path = secrets->closed.items[i];
        if (!is_named(access, path) && !is_named(access, path_resolve(arena, path))) {
            strings_push(arena, paths, path);
        }
    }
    return secrets != NULL;
}

bool secret_files_closed(Arena *arena, const RunSpec *spec, Strings *paths, Error *error)
{
    return add_closed(arena, spec->places, &spec->capabilities->access, paths, error);
}

/* The git directory that work trees share holds the index of each of them. */
static bool add_other_worktrees(Arena *arena, const RunSpec *spec, Strings *paths, Error *error)
{
    const Places *places = spec->places;
    const CapSet *access = &spec->capabilities->access;
    const Strings writable = capset_values(arena, access, CAP_WRITE);
    const char *common = places->workspace.git_common;
    if (!common || !protect_holds_any(common, &writable)) {
        return true;
    }
    const Strings roots = workspace_worktrees(arena, &places->workspace);
    for (size_t i = 0; i < roots.count; i++) {
        Workspace other;
        Error gone; /* then it has no secrets */
        if (!path_within(places->workspace.root, roots.items[i]) &&
            workspace_find(arena, places->host, roots.items[i], &other, &gone) &&
            str_equal(other.git_common, common) &&
            !add_closed(arena, places_new(arena, places->host, &other, places->config, NULL),
                        access, paths, error)) {
            return false;
        }
    }
    return true;
}

bool secret_files_mark(Arena *arena, const RunSpec *spec, RunMarks *marks, Error *error)
{
    Strings paths = {0};
    return secret_files_closed(arena, spec, &paths, error) &&
           add_other_worktrees(arena, spec, &paths, error) &&
           secret_marks_begin(arena, spec->places->host, &paths, marks, error);
}

/* The command may have made a repository in any directory above the file. */
static bool is_in_previewed_index(Arena *arena, const Places *places, const char *upper,
                                  const char *path)
{
    const char *root = places->workspace.root;
    for (const char *top = path; path_within(root, top) && !str_equal(top, root);) {
        top = path_parent(arena, top);
        Workspace repository = {0};
        Error ignored;
        const bool is_found = workspace_find(arena, places->host, top, &repository, &ignored);
        const char *git = is_found && repository.git_directory ? repository.git_directory
                                                               : path_join(arena, top, ".git");
        if (path_within(root, git) &&
            git_index_tracks(arena, path_join(arena, upper, path_below(root, git)),
                             path_below(top, path))) {
            return true;
        }
    }
    return false;
}

bool secret_files_check_preview(Arena *arena, const Places *places, const char *upper, Error *error)
{
    const SecretFiles *secrets = places_secret_files(places, error);
    for (size_t i = 0; secrets && i < secrets->closed.count; i++) {
        const Strings path = STRINGS(arena, secrets->closed.items[i]);
        if (!is_in_previewed_index(arena, places, upper, path.items[0])) {
            continue;
        }
        Strings tops = {0};
        git_tops_above(arena, places->workspace.root, path.items[0], &tops);
        if (!git_tracks_each(arena, places->host, &tops, &path)[0]) { /* else it has its mark */
            return error_set(error,
                             "the command puts %s in git's index, which would open it to later "
                             "runs, so its preview is not kept",
                             path.items[0]);
        }
    }
    return secrets != NULL;
}
