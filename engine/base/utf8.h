/* UTF-8, independent of the locale. */
#pragma once

#include "engine/base/text.h"

/* Decodes one character from `length` bytes and returns its size. Returns 0 for anything invalid:
 * a stray byte, a cut or overlong sequence, a surrogate. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *character);

void utf8_add(Text *text, uint32_t character);

/* A text file's content as UTF-8 without a byte order mark, from UTF-8 or marked UTF-16. NULL when
 * it is neither, or holds a NUL. */
const char *utf8_from_file(Arena *arena, const Text *content);
