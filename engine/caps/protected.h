/* The files that later run outside the sandbox, wherever they lie in a workspace. The names are in
 * data/paths.yaml, and the rest comes from git's settings and from links. */
#pragma once

#include "engine/caps/places.h"

/* All are absolute, and may lead through links. */
struct ProtectedPaths {
    Strings names;            /* entries with a protected name, and .git files and links */
    Strings git_directories;  /* of nested and bare repositories */
    Strings hook_directories; /* these and the config files need not exist */
    Strings config_files;
    Strings programs; /* that a setting names, or that a link in a protected directory leads to */
    Strings products; /* left out of the first two: see run_products.h */
    Strings resolved; /* where those lead that have no protected name */
};

/* Searches now. places_protected() keeps the result for a request. */
ProtectedPaths protected_search(Arena *arena, const Places *places, const NameIndex *index);

/* All that a sandbox keeps in place, as directory entries. One that is a link is granted by way of
 * what it leads to. */
Strings protected_entries(Arena *arena, const Places *places);
