/* Which files an agent's own search tool reads. They all behave as ripgrep does: they pass over
 * what git ignores, unless the filter names it. */
#pragma once

#include "engine/caps/places.h"

/* Whether a search of `tree` may read the workspace's file at `path`. `filter` may be NULL. */
bool search_reads(Arena *arena, const Places *places, const char *tree, const char *filter,
                  const char *path);

/* Whether the filter goes after .env files in particular. */
bool search_seeks_env_files(Arena *arena, const char *filter);
