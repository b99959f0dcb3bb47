/* Masking secrets before they are stored. docs/history.md says what counts as one.
 *
 * The owner approves the masked text, and whoever wrote the command also chose the environment. So
 * in anything that can be code, only a literal value is masked: never syntax, a program, an option
 * or a path. Where the two aims conflict, the text stays visible. Results live in the arena. */
#pragma once

#include "engine/store/record.h"

#define SECRET_MASK "[masked]"

typedef struct Masker Masker;

/* It knows the values of the secret-like variables in `environment`, and borrows them. */
Masker *masker_new(Arena *arena, const Strings *environment);

/* A copy with every field masked and the parts' spans moved to match. From then on the masker also
 * knows the secrets of this command wherever they turn up in prose or output. */
Record mask_record(Masker *masker, const Record *record);

/* Words for people, which may quote a command. NULL stays NULL. */
const char *mask_prose(Masker *masker, const char *prose);
Strings mask_prose_list(Masker *masker, const Strings *list);

Capabilities mask_capabilities(Masker *masker, const Capabilities *capabilities);
Connections mask_connections(const Masker *masker, Arena *arena, const Connections *connections);

/* The last `kept` bytes of the masked output. */
Text mask_output(Masker *masker, const Text *output, size_t kept);

/* The same for output that is still being written, and in `arena`. Its end is left out while that
 * could be the first part of a secret, too short as yet to be recognised. */
Text mask_unfinished_output(const Masker *masker, Arena *arena, const Text *output, size_t kept);
