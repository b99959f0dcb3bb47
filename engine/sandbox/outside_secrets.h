/* Secrets outside the workspace: in the trees that every command can read, where data/paths.yaml
 * says, and in those granted for reading. */
#pragma once

#include "engine/caps/places.h"

typedef struct {
    Strings restricted;   /* by their mode, or by paths.deny */
    Strings secret_files; /* of a kind in data/secret_files.yaml */
} OutsideSecrets;

/* Takes some milliseconds. */
OutsideSecrets outside_secrets_find(Arena *arena, const Places *places, const CapSet *access);
