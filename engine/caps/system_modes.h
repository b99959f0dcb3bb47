/* What the system's file modes keep from ordinary users. Paths are resolved. */
#pragma once

#include "engine/caps/places.h"

#include <sys/stat.h>

/* True within /etc and its like. */
bool system_is_settings(const char *path);

/* True within the workspace and the home, wherever those lie. */
bool system_leaves_out(const Places *places, const char *path);

/* Judges one entry, given the mode of its directory. */
bool system_mode_restricts(const char *path, const struct stat *status, mode_t parent);

/* True for a path that its mode, or that of a directory above it, keeps from ordinary
 * users. Root or a group may have it all the same. It is one of the reasons for PLACE_SENSITIVE. */
bool system_is_restricted(const Places *places, const char *path);
