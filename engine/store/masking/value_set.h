/* A set of secret values, to search a command's output for. */
#pragma once

#include "engine/base/vector.h"
#include "engine/shell/shell.h"

/* A shorter value turns up in innocent text, and could be guessed by printing candidates. */
enum { SHORTEST_MASKED_VALUE = 8 };

typedef struct ValueSet ValueSet;

/* Borrows the values, of which none is shorter than SHORTEST_MASKED_VALUE. */
const ValueSet *value_set_new(Arena *arena, const Strings *values) NEVER_NULL;

/* The first value in `range` of the bytes, and the longest of those that start there. */
bool value_set_find(const ValueSet *set, const char *bytes, Span range, Span *found);

typedef struct {
    size_t start; /* the end of the range, when no value can have begun */
    bool is_likely;
} Unfinished;

/* Where a value may have begun that would end beyond `range`.
 *
 * A command can tell whether its output is held back. If that depended on every byte, it could
 * guess a secret one byte at a time. So only a value's first few bytes are compared, and of the
 * rest only which punctuation it has. It `is_likely` when four bytes of a long value agree. */
Unfinished value_set_unfinished(const ValueSet *set, const char *bytes, Span range);
