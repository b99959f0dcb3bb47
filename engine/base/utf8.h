/* UTF-8, independent of the locale. */
#pragma once

#include "engine/base/text.h"

/* Decodes one character from `length` bytes and returns its size. Returns 0 for anything invalid:
 * a stray byte, a cut or overlong sequence, a surrogate. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *character);

void utf8_add(Text *text, uint32_t character);
