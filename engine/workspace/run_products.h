/* The protected names that a sandboxed run made itself, such as a test's scratch repository. They
 * hold nothing that the owner chose, so later runs may change and remove them too. One becomes the
 * owner's, and protected, as soon as it changes outside a run. */
#pragma once

#include "engine/config/host.h"

/* True when the path was recorded for the workspace at `root`, and has not changed since. */
bool run_products_include(Arena *arena, const Host *host, const char *root, const char *path);

/* Records the paths as they are now, and forgets those that are gone. What cannot be recorded is
 * simply protected. */
void run_products_record(Arena *arena, const Host *host, const char *root, const Strings *paths);

/* Forgets what is gone, in every workspace. */
bool run_products_prune(Arena *arena, const Host *host, Error *error) MUST_CHECK;
