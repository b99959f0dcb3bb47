/* Secrets outside the workspace: in the trees that every command can read, where data/paths.yaml
 * says, and in those granted for reading. */
#pragma once

#include "engine/caps/places.h"

/* True for a resolved path that its mode, or that of a directory above it, keeps from ordinary
 * users. Root or a group may have it all the same. It is one of the reasons for PLACE_SENSITIVE. */
bool system_is_restricted(const Places *places, const char *path);

typedef struct {
    Strings restricted;   /* by their mode, or by paths.deny */
    Strings secret_files; /* of a kind in data/secret_files.yaml */
} SystemSecrets;

/* Takes some milliseconds. */
SystemSecrets system_secrets_find(Arena *arena, const Places *places, const CapSet *access);
