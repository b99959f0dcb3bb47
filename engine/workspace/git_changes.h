/* Which files differ between two commits, or from HEAD, without running git. Paths are relative to
 * the top of the work tree. Both functions append, and are false when they cannot tell. */
#pragma once

#include "engine/workspace/git_revisions.h"

typedef struct {
    bool (*wants)(const void *context, const char *path);
    const void *context;
} GitFilter;

typedef struct {
    const char *path;
    const char *old_id; /* each is NULL where there is no such file */
    const char *new_id;
} GitChange;

typedef VECTOR(GitChange) GitChanges;

/* A NULL commit has no files. */
bool git_changes_between(GitRepository *repository, const char *old_commit, const char *new_commit,
                         const GitFilter *files, GitChanges *changes) MUST_CHECK;

/* Those that differ from HEAD in the index or the work tree, without their ids. HEAD is searched
 * only in `directories`, which must hold the wanted files. With `by_status`, a file also counts
 * when only its times have changed, since a forced checkout then writes it again. */
bool git_changes_uncommitted(GitRepository *repository, const GitFilter *files,
                             const GitFilter *directories, bool by_status, GitChanges *changes)
    MUST_CHECK;

/* The change to that path, or NULL. */
const GitChange *git_changes_find(const GitChanges *changes, const char *path);
