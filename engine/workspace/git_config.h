/* Reads git's settings without running git. */
#pragma once

#include "engine/workspace/workspace.h"

/* The value of a lower-case `key`, such as "core.hookspath" or "remote.origin.url", in one file and
 * those that it includes. NULL when it is not set. */
const char *git_config_file_get(Arena *arena, const char *home, const char *file, const char *key);

/* The same across the system's, the owner's and the repository's files, as git ranks them. */
const char *git_config_get(Arena *arena, const Host *host, const Workspace *workspace,
                           const char *key);

typedef struct {
    const char *key;
    const char *value;
} GitSetting;

typedef VECTOR(GitSetting) GitSettings;

/* The same in two steps, for several keys. */
GitSettings git_config_read(Arena *arena, const Host *host, const Workspace *workspace);
const char *git_settings_get(const GitSettings *settings, const char *key);

/* As git_config_read, which follows every conditional include, but only those that hold. */
GitSettings git_config_read_effective(Arena *arena, const Host *host, const Workspace *workspace);

typedef struct {
    GitSettings settings; /* in no order of rank */
    Strings files;        /* also those that are named but missing */
} GitSources;

/* All that the owner's own git might read: every scope and include, whatever its condition, and
 * what the GIT_CONFIG_* variables add, which a sandboxed git does not get. */
GitSources git_config_sources(Arena *arena, const Host *host, const Workspace *workspace);

/* The path that a setting's value names. A relative one starts from `base`. */
const char *git_setting_path(Arena *arena, const char *home, const char *base, const char *value);

/* True when git runs the key's value. */
bool git_key_names_program(const char *key);

/* Such a value, cut at every quote and operator, so that a file's name shows at any depth. */
Strings git_command_words(Arena *arena, const char *command);

/* One file without its includes, as git reads .gitmodules. */
GitSettings git_config_file_read(Arena *arena, const char *file);

/* Every value of a key, in order. */
Strings git_settings_all(Arena *arena, const GitSettings *settings, const char *key);

/* NAME, when `key` is `section`.NAME.`variable`. Otherwise NULL. */
const char *git_key_subsection(Arena *arena, const char *key, const char *section,
                               const char *variable);

/* Each such NAME, once. */
Strings git_settings_subsections(Arena *arena, const GitSettings *settings, const char *section,
                                 const char *variable);

/* NULL when HEAD is detached. */
const char *git_current_branch(Arena *arena, const Workspace *workspace);

/* The owner's own config files that exist, and the files that they include. */
Strings git_config_owner_files(Arena *arena, const Host *host);
