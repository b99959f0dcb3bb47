/* A workspace's cache directory is locked while runs use it, so that it is removed only when none
 * does. */
#pragma once

#include "engine/base/text.h"

/* Makes the directory if need be, and holds it until the descriptor is closed. -1 if it cannot,
 * which the backend then meets too. */
int cache_hold(Arena *arena, const char *directory);

/* Removes the directory, unless it is held. */
bool cache_remove_if_idle(Arena *arena, const char *directory, Error *error) MUST_CHECK;
