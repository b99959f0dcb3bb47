/* Rules out many paths below one directory with a single listing of it. Nearly all of the paths
 * that Bailiff knows of are missing on any one machine, and each run looks for them all. */
#pragma once

#include "engine/base/vector.h"

typedef struct {
    Strings names;
    bool complete; /* false if it could not be listed, or is too large to be worth it */
} Shelf;

Shelf shelf_list(Arena *arena, const char *directory);

/* True when the first component of `relative` is certainly not there. */
bool shelf_lacks(const Shelf *shelf, const char *relative);
