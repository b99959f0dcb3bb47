/* What a project may not see of the owner's package caches: tokens, and the private packages of
 * other projects. */
#pragma once

#include "engine/foreign/packages.h"

/* Appends the absolute paths to hide in `tree`, the resolved source of one of the tool's caches.
 * False when the cache's layout does not keep them apart, so that none of it may be shown. */
bool packages_find_private(Arena *arena, const Places *places, const Packages *packages,
                           const char *tree, Strings *hidden) MUST_CHECK;
