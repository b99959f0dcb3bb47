/* Names of commits, and how two commits are related, without running git. */
#pragma once

#include "engine/workspace/git_config.h"
#include "engine/workspace/git_objects.h"

typedef struct {
    Arena *arena; /* holds every result */
    Workspace workspace;
    GitSettings settings;
    GitObjects objects;
    Text packed_refs; /* read when first needed */
    /* What HEAD and `-` stand for, if not what is stored: a branch's name, or a commit's id. */
    const char *head;
    const char *previous;
} GitRepository;

/* For a workspace that has a git directory. `spent` is as for git_objects_open(). */
GitRepository git_repository_open(Arena *arena, const Host *host, const Workspace *workspace,
                                  size_t *spent);

/* A file of the work tree's git directory, such as "sequencer/todo", or NULL. */
const char *git_state_file(GitRepository *repository, const char *name);

/* The branch that HEAD names, or NULL. */
const char *git_head_branch(GitRepository *repository);

/* What `-` stands for, or NULL. */
const char *git_previous_branch(GitRepository *repository);

/* The id of the commit that a ref, an id, `-`, NAME@{u} or NAME@{N} names, with any ~N and ^N after
 * it. NULL for any other form, for what cannot be read, and for NULL. */
const char *git_resolve(GitRepository *repository, const char *revision);

typedef struct {
    const char *tree; /* NULL when it cannot be read */
    Strings parents;
    int64_t time;
} GitCommit;

GitCommit git_commit_read(GitRepository *repository, const char *id);

typedef struct {
    Strings ours;  /* the commits that only the first leads to */
    Strings bases; /* the newest that both lead to */
} GitDivergence;

/* False when they are too far apart. Wrong clocks may add commits to either list. */
bool git_divergence(GitRepository *repository, const char *ours, const char *theirs,
                    GitDivergence *divergence) MUST_CHECK;
