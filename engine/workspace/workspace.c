#include "engine/workspace/workspace.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/git_config.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

static const char *nearest_repository(Arena *arena, const char *cwd)
{
    for (const char *directory = cwd;; directory = path_parent(arena, directory)) {
        if (file_exists(path_join(arena, directory, ".git"))) {
            return directory;
        }
        if (str_equal(directory, "/")) {
            return cwd;
        }
    }
}

/* The resolved path that a one-line file of git's holds after `label`, or NULL. */
static const char *read_pointer(Arena *arena, const char *directory, const char *name,
                                const char *label)
{
    Text content = text_new(arena);
    Error unreadable; /* then it points nowhere */
    if (!file_read(path_join(arena, directory, name), PATH_MAX, &content, &unreadable) ||
        !str_starts_with(text_string(&content), label)) {
        return NULL;
    }
    const char *target = str_trim(arena, text_string(&content) + strlen(label));
    return path_resolve(arena, path_join(arena, directory, target));
}

/* A sandboxed command can write a .git file in any subdirectory. So it opens another repository,
 * and inherits its grants, only if that repository names this directory in turn. */
static bool adopt_worktree(Arena *arena, const char *target, Workspace *workspace)
{
    const char *back = read_pointer(arena, target, "gitdir", "");
    const char *common = read_pointer(arena, target, "commondir", "");
    if (!common || !str_equal(back, path_join(arena, workspace->root, ".git")) ||
        !str_equal(path_parent(arena, target), path_join(arena, common, "worktrees")) ||
        !file_exists(path_join(arena, common, "HEAD"))) {
        return false;
    }
    workspace->git_directory = target;
    workspace->git_common = common;
    workspace->owner = str_equal(path_name(common), ".git") ? path_parent(arena, common) : common;
    return true;
}

static bool is_own_git_directory(Arena *arena, const Host *host, const char *target,
                                 const char *root)
{
    if (path_within(root, target)) {
        return !str_equal(root, target) && file_is_directory(target);
    }
    const char *config = path_join(arena, target, "config");
    const char *tree = git_config_file_get(arena, host->home, config, "core.worktree");
    return tree && file_exists(path_join(arena, target, "HEAD")) &&
           str_equal(path_resolve(arena, path_join(arena, target, tree)), root);
}

static void find_git_directories(Arena *arena, const Host *host, Workspace *workspace)
{
    const char *target = read_pointer(arena, workspace->root, ".git", "gitdir:");
    if (target && adopt_worktree(arena, target, workspace)) {
        return;
    }
    target = target ? target : path_resolve_below(arena, workspace->root, ".git");
    if (is_own_git_directory(arena, host, target, workspace->root)) {
        workspace->git_directory = target;
        workspace->git_common = target;
    }
}

bool workspace_find(Arena *arena, const Host *host, const char *chosen, Workspace *workspace,
                    Error *error)
{
    const char *root = chosen ? path_resolve(arena, path_join(arena, host->cwd, chosen))
                              : nearest_repository(arena, host->cwd);
    struct stat status;
    if (stat(root, &status) != 0) {
        return error_errno(error, "cannot use the workspace %s", root);
    }
    if (!S_ISDIR(status.st_mode)) {
        return error_set(error, "cannot use the workspace %s: it is not a directory", root);
    }
    *workspace =
        (Workspace){.root = root, .owner = root, .holds_home = path_within(root, host->home)};
    find_git_directories(arena, host, workspace);
    return true;
}

bool workspace_find_agent_worktree(Arena *arena, const Host *host, const Workspace *workspace,
                                   const char *path, Workspace *worktree)
{
    const char *parent = path_join(arena, workspace->root, ".claude/worktrees");
    if (!workspace->git_common || !path_within(parent, path) || str_equal(parent, path)) {
        return false;
    }
    const char *below = path_below(parent, path);
    const char *root = path_join(arena, parent, str_copy_n(arena, below, strcspn(below, "/")));
    Error missing; /* then it is no worktree */
    return workspace_find(arena, host, root, worktree, &missing) &&
           str_equal(worktree->root, root) &&
           str_equal(worktree->git_common, workspace->git_common) &&
           !str_equal(worktree->git_directory, worktree->git_common);
}

Strings workspace_worktrees(Arena *arena, const Workspace *workspace)
{
    Strings roots = STRINGS(arena, workspace->owner);
    Strings names = {0};
    Error unreadable; /* then it lists none */
    const char *parent =
        workspace->git_common ? path_join(arena, workspace->git_common, "worktrees") : NULL;
    const bool listed = parent && directory_list(arena, parent, &names, &unreadable);
    for (size_t i = 0; listed && i < names.count; i++) {
        const char *pointer =
            read_pointer(arena, path_join(arena, parent, names.items[i]), "gitdir", "");
        if (pointer) {
            strings_push(arena, &roots, path_parent(arena, pointer));
        }
    }
    return roots;
}
