/* The project that a command works on, and its git directories. Finding it runs nothing. */
#pragma once

#include "engine/config/host.h"

typedef struct {
    const char *root;
    /* Both NULL without a repository. They differ in a linked worktree, and lie outside `root`
     * there and in a submodule. A .git file is believed only if its target points back. */
    const char *git_directory;
    const char *git_common;
    const char *owner; /* what grants belong to: `root`, or a linked worktree's main one */
    bool holds_home;   /* at or above the home directory */
} Workspace;

/* `chosen` if not NULL, else the nearest ancestor of the host's cwd that holds .git, else the cwd.
 */
bool workspace_find(Arena *arena, const Host *host, const char *chosen, Workspace *workspace,
                    Error *error) MUST_CHECK;

/* True when the resolved path lies in .claude/worktrees/NAME of the workspace, where Claude Code
 * keeps linked worktrees, and the workspace's own repository lists that as one of them. */
bool workspace_find_agent_worktree(Arena *arena, const Host *host, const Workspace *workspace,
                                   const char *path, Workspace *worktree);

/* The roots that the repository lists as its work trees, the main one first. They may be gone. */
Strings workspace_worktrees(Arena *arena, const Workspace *workspace);
