/* Picks out of closed files and withheld variables the values that are worth masking in a command's
 * output. docs/sandbox.md says which those are. Most of what such a file holds is no secret, and
 * masking `production` or `localhost` would garble ordinary output. */
#pragma once

#include "engine/base/vector.h"

typedef struct {
    Arena *arena;
    Strings candidates;
    Strings open; /* texts that the command may see: a value in one of them is not masked */
} KnownValues;

/* A file of any usual format: dotenv, INI, JSON, YAML, netrc, PEM, or a bare token. */
void known_values_add_file(KnownValues *known, const char *name, const char *content);

/* NAME=value. */
void known_values_add_variable(KnownValues *known, const char *entry);

/* Something that is known to be a password or a token. It may still be too short or too plain. */
void known_values_add_secret(KnownValues *known, const char *secret);

/* The values to mask, each once. None has a line break, so that a terminal's carriage returns and a
 * diff's margin make no difference. */
Strings known_values_finish(KnownValues *known);
