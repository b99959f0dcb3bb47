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

/* The byte order mark, with which editors on Windows start a file. */
#define UTF8_MARK "\xef\xbb\xbf"

/* For the start of a stream, or of bytes that must also be kept whole. See file_read_text(). */
const char *utf8_skip_mark(const char *string);

/* NULL for UTF-8 without a NUL. Otherwise the cause and its remedy, and `line` is where it is. */
const char *utf8_find_fault(const char *bytes, size_t length, size_t *line);
