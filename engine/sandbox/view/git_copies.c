#include "engine/sandbox/view/git_copies.h"

#include "engine/base/path.h"
#include "engine/caps/places_git.h"

/* A grant of modules/ or worktrees/ includes the settings in them, which git rewrites. */
static bool is_granted(const CapSet *access, const char *path)
{
    for (size_t i = 0; i < access->count; i++) {
        const char *held = access->items[i].value;
        if (access->items[i].kind == CAP_WRITE && path_within(held, path) &&
            (str_ends_with(held, ".git/modules") || str_ends_with(held, ".git/worktrees"))) {
            return true;
        }
    }
    return capset_has(access, CAP_READ, path) || capset_has(access, CAP_WRITE, path);
}

static void add_granted_repositories(Arena *arena, const RunSpec *spec, GitTokenFiles *files)
{
    const CapSet *access = &spec->capabilities->access;
    for (size_t i = 0; i < access->count; i++) {
        const Capability *held = &access->items[i];
        if ((held->kind == CAP_READ || held->kind == CAP_WRITE) &&
            !path_within(spec->places->workspace.root, held->value)) {
            git_tokens_of_repository(arena, spec->places->host,
                                     path_join(arena, held->value, ".git"), files);
        }
    }
}

/* A run that may write the repository needs the real ones, to add to them. */
static void add_reflogs(Arena *arena, const RunSpec *spec, FsView *view)
{
    GitTokenFiles files = {0};
    git_tokens_of_reflogs(arena, &spec->places->workspace, &files);
    for (size_t i = 0; i < files.count; i++) {
        const ViewEntry *around = view_at(view, files.items[i].path);
        if (around && around->origin == ORIGIN_HOST && around->access == VIEW_READ) {
            view_put_text(arena, view, files.items[i].path, files.items[i].copy);
        }
    }
}

void view_add_git_copies(Arena *arena, const RunSpec *spec, FsView *view)
{
    GitTokenFiles files = places_git_token_files(arena, spec->places);
    add_granted_repositories(arena, spec, &files);
    for (size_t i = 0; i < files.count; i++) {
        const GitTokenFile *file = &files.items[i];
        const ViewEntry *around = view_at(view, file->path);
        if (around && around->origin == ORIGIN_HOST && around->access != VIEW_HIDDEN &&
            !is_granted(&spec->capabilities->access, file->path) &&
            places_may_copy_git_file(arena, spec->places, file)) {
            view_put_text(arena, view, file->path, file->copy);
        }
    }
    add_reflogs(arena, spec, view);
    view_sort(view);
}
