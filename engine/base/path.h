/* Paths compare by component: /data-old is not inside /data. Results live in the arena. */
#pragma once

#include "engine/base/vector.h"

/* `path` if it is absolute, else `directory`/`path`. Nothing else is changed. */
const char *path_join(Arena *arena, const char *directory, const char *path);

/* An absolute path without ".", ".." or repeated slashes. Looks at no file. */
const char *path_normalise(Arena *arena, const char *absolute);

/* Where an absolute path leads: symbolic links are followed, dangling ones too, and the part that
 * does not exist is kept. Links under /proc and /dev/fd depend on who asks, and stay as written. */
const char *path_resolve(Arena *arena, const char *absolute);

/* The same for a relative path below a directory that is already resolved. */
const char *path_resolve_below(Arena *arena, const char *directory, const char *relative);

/* As path_resolve, but the last component is the directory entry itself, as rm and mv take it. */
const char *path_resolve_entry(Arena *arena, const char *absolute);

/* Replaces a leading "~" or "~/" with `home`, and the reverse. */
const char *path_expand_home(Arena *arena, const char *home, const char *path);
const char *path_abbreviate_home(Arena *arena, const char *home, const char *path);

/* The following take normalised paths. */
const char *path_parent(Arena *arena, const char *path);
const char *path_name(const char *path);

/* True for `tree` itself and everything below it. */
bool path_within(const char *tree, const char *path);
bool path_within_any(const Strings *trees, const char *path);

/* What follows `tree` in a path within it, without a leading slash. */
const char *path_below(const char *tree, const char *path);

/* True when `path` or one of its ancestors matches the absolute glob. In a glob, `*`, `?` and
 * `[...]` stay inside a component and match leading dots; a `**` component spans any number. */
bool path_within_glob(const char *glob, const char *path);
bool path_within_any_glob(const Strings *globs, const char *path);

/* False only when no path within `tree` can be within the glob. */
bool path_glob_may_enter(const char *glob, const char *tree);

bool path_has_glob(const char *path);

/* A glob that matches exactly `path`. */
const char *path_escape_glob(Arena *arena, const char *path);
