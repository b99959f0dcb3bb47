/* The tokens and passwords that git's settings hold: in addresses, headers, helpers and settings of
 * their own. */
#pragma once

#include "engine/workspace/git_config.h"

/* One config file that holds some. */
typedef struct {
    const char *path;     /* resolved */
    const char *copy;     /* its settings without them, and without comments */
    Strings tokens;       /* also those in comments */
    GitSettings settings; /* those that hold one */
} GitTokenFile;

typedef VECTOR(GitTokenFile) GitTokenFiles;

/* Each appends the files that hold tokens, among those that it names and all that they include. */
void git_tokens_of_owner(Arena *arena, const Host *host, GitTokenFiles *files); /* and the system */
void git_tokens_of_repository(Arena *arena, const Host *host, const char *git_directory,
                              GitTokenFiles *files); /* with its submodules and worktrees */

/* `git pull` writes an address from its command line into the reflogs as it is. Appends those that
 * hold a token, which have no `settings`. */
void git_tokens_of_reflogs(Arena *arena, const Workspace *workspace, GitTokenFiles *files);

const GitTokenFile *git_tokens_find(const GitTokenFiles *files, const char *path);

/* For one file, without those that it includes. Without the memory to tell, the answer is yes. */
bool git_file_holds_tokens(const char *path);

/* The text without the login of each address that has a password or a token in it. */
const char *git_without_logins(Arena *arena, const char *text);
