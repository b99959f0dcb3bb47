/* Strings, and a growable buffer that carries its length. Results live in the given arena. */
#pragma once

#include "engine/base/arena.h"

#include <stdarg.h>
#include <stdint.h>

typedef struct {
    Arena *arena;
    char *bytes; /* NUL-terminated once anything was added; may hold NULs too */
    size_t length;
    size_t capacity;
} Text;

Text text_new(Arena *arena);
void text_add(Text *text, const char *string);
void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_add_char(Text *text, char character);
void text_addf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_addv(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Appends, and may drop all but the last `kept` bytes, so that a stream's end takes bounded memory.
 */
void text_add_keeping_tail(Text *tail, size_t kept, const char *bytes, size_t length);

void text_truncate(Text *text, size_t length);

/* Lends the content: it changes when the buffer does. */
const char *text_string(const Text *text) NEVER_NULL;

char *str_copy(Arena *arena, const char *string) NEVER_NULL;
char *str_copy_n(Arena *arena, const char *bytes, size_t length) NEVER_NULL;
char *str_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3) NEVER_NULL;
char *str_trim(Arena *arena, const char *string) NEVER_NULL;

/* NULL equals only NULL. */
bool str_equal(const char *left, const char *right);
bool str_starts_with(const char *string, const char *prefix);
bool str_ends_with(const char *string, const char *suffix);

/* For choosing a slot in a cache. Collisions are easy to make. */
size_t str_hash(const char *string);

/* The whole string as a decimal number from 0 to INT64_MAX. */
bool str_to_number(const char *string, int64_t *number) MUST_CHECK;

/* The position of `string` in a NULL-terminated table, or -1. */
int str_index(const char *const *table, const char *string);

/* The entry of a NULL-terminated table that `typed` is probably a misspelling of, or NULL. */
const char *str_nearest(const char *const *table, const char *typed);
