#include "engine/base/utf8.h"

#include <string.h>

/* The least character that needs 1, 2, 3 and 4 bytes, and the marker bits of its first byte. */
static const uint32_t LEAST[] = {0, 0x80, 0x800, 0x10000};
static const uint32_t MARKER[] = {0x00, 0xc0, 0xe0, 0xf0};

static size_t continuations_after(unsigned char first)
{
    size_t count = COUNT_OF(MARKER) - 1;
    while (first < MARKER[count]) {
        count--;
    }
    return count;
}

size_t utf8_decode(const char *bytes, size_t length, uint32_t *character)
{
    if (length == 0) {
        return 0;
    }
    const unsigned char first = (unsigned char)bytes[0];
    const size_t continuations = continuations_after(first);
    if (continuations >= length || (continuations == 0 && first >= 0x80)) {
        return 0;
    }
    uint32_t value = first - MARKER[continuations];
    for (size_t i = 1; i <= continuations; i++) {
        const unsigned char next = (unsigned char)bytes[i];
        if ((next & 0xc0) != 0x80) {
            return 0;
        }
        value = value << 6 | (next & 0x3fU);
    }
    if (value < LEAST[continuations] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) {
        return 0;
    }
    *character = value;
    return continuations + 1;
}

void utf8_add(Text *text, uint32_t character)
{
    size_t continuations = COUNT_OF(LEAST) - 1;
    while (character < LEAST[continuations]) {
        continuations--;
    }
    text_add_char(text, (char)(MARKER[continuations] | character >> (6 * continuations)));
    while (continuations--) {
        text_add_char(text, (char)(0x80 | (character >> (6 * continuations) & 0x3f)));
    }
}

size_t utf8_odd_space_size(const char *string)
{
    static const char *const SPACES[] = {"\u00a0", "\u2002", "\u2003", "\u2007", "\u2009",
                                         "\u200b", "\u202f", "\u2060", "\u3000", "\ufeff"};
    for (size_t i = 0; (unsigned char)*string >= 0x80 && i < COUNT_OF(SPACES); i++) {
        if (str_starts_with(string, SPACES[i])) {
            return strlen(SPACES[i]);
        }
    }
    return 0;
}

bool utf8_has_odd_space(const char *string_or_null)
{
    for (const char *at = string_or_null; at && *at; at++) {
        if (utf8_odd_space_size(at)) {
            return true;
        }
    }
    return false;
}

const char *utf8_skip_mark(const char *string)
{
    return string + (str_starts_with(string, UTF8_MARK) ? strlen(UTF8_MARK) : 0);
}

const char *utf8_find_fault(const char *bytes, size_t length, size_t *line)
{
    *line = 1;
    if (length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) {
        return "it is UTF-16; save it as UTF-8";
    }
    uint32_t character = 0;
    for (size_t at = 0, size; at < length; at += size) {
        size = utf8_decode(bytes + at, length - at, &character);
        if (size == 0) {
            return "it is not UTF-8 text; save the file as UTF-8";
        }
        if (character == 0) {
            return "it is not UTF-8 text: it holds a NUL, as UTF-16 does; save it as UTF-8";
        }
        *line += character == '\n';
    }
    return NULL;
}
