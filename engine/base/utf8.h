/* UTF-8, independent of the locale. */
#pragma once

#include "engine/base/text.h"

/* Decodes one character from `length` bytes and returns its size. Returns 0 for anything invalid:
 * a stray byte, a cut or overlong sequence, a surrogate. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *character);

void utf8_add(Text *text, uint32_t character);

#define ODD_SPACE_CAUSE "a no-break or invisible space; retype it"

/* Text pasted from a web page holds such spaces. The size of one that starts the string, or 0. */
size_t utf8_odd_space_size(const char *string);
bool utf8_has_odd_space(const char *string_or_null);

/* By the first two bytes, as in YAML: a byte order mark, or an ASCII character and a NUL. */
bool utf8_is_utf16(const char *bytes, size_t length);

/* A text file's content as UTF-8 without a byte order mark, from UTF-8 or UTF-16. NULL when it is
 * neither, or holds a NUL. */
const char *utf8_from_file(Arena *arena, const Text *content);
