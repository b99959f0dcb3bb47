#include "engine/store/masking/secret_scan.h"

#include <string.h>

enum { DELETE_CHARACTER = 0x7f, CLOUD_KEY_LENGTH = 40 };

bool scan_has(const Scan *scan, size_t at, const char *expected)
{
    while (*expected && scan_at(scan, at) == *expected) {
        at++;
        expected++;
    }
    return !*expected;
}

size_t scan_skip(const Scan *scan, size_t at, bool (*accepted)(char))
{
    while (at < scan->length && accepted(scan->bytes[at])) {
        at++;
    }
    return at;
}

void scan_add(Scan *scan, size_t start, size_t end)
{
    if (start < end) {
        VECTOR_PUSH(scan->arena, &scan->found, (Span){start, end});
    }
}

bool char_is_in(char character, const char *set)
{
    return character && strchr(set, character);
}

bool char_is_plain(char character)
{
    return char_is_alphanumeric(character) ||
           ((unsigned char)character > ' ' && character != DELETE_CHARACTER &&
            !char_is_in(character, ";&|<>(){}[]$`'\"\\"));
}

bool looks_random(const char *bytes, size_t length)
{
    size_t capitals = 0;
    size_t small = 0;
    for (size_t i = 0; i < length; i++) {
        capitals += char_is_upper(bytes[i]);
        small += char_is_lower(bytes[i]);
    }
    const size_t enough = 1 + length / 16;
    return capitals >= enough && small >= enough;
}

bool looks_like_path(const char *bytes, size_t length)
{
    size_t dots = 0;
    while (dots < length && bytes[dots] == '.') {
        dots++;
    }
    if (dots == length || bytes[0] == '~' || memmem(bytes, length, "bin/", strlen("bin/"))) {
        return true;
    }
    /* One base64 key in 64 starts with a slash. */
    const bool is_key =
        length >= CLOUD_KEY_LENGTH && !memchr(bytes, '.', length) && looks_random(bytes, length);
    return bytes[dots] == '/' && !is_key;
}
