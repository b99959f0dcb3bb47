#include "engine/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 48, LONGEST_COMPARED_NAME = 48 };

Text text_new(Arena *arena)
{
    return (Text){.arena = arena};
}

/* Makes room for `length` more bytes and the terminator, and returns where they go. */
static char *reserve(Text *text, size_t length)
{
    const size_t needed = text->length + length + 1;
    if (!text->bytes || needed > text->capacity) {
        const size_t doubled = text->capacity ? text->capacity * 2 : FIRST_CAPACITY;
        text->capacity = needed > doubled ? needed : doubled;
        char *larger = arena_alloc(text->arena, text->capacity);
        text->bytes = text->bytes ? memcpy(larger, text->bytes, text->length) : larger;
    }
    return text->bytes + text->length;
}

void text_add_bytes(Text *text, const char *bytes, size_t length)
{
    char *end = reserve(text, length);
    if (length) {
        memcpy(end, bytes, length);
    }
    end[length] = '\0';
    text->length += length;
}

void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_char(Text *text, char character)
{
    char *end = reserve(text, 1);
    end[0] = character;
    end[1] = '\0';
    text->length++;
}

void text_addv(Text *text, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    const int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0 ||
        vsnprintf(reserve(text, (size_t)length), (size_t)length + 1, format, arguments) < 0) {
        arena_exhausted(text->arena);
    }
    text->length += (size_t)length;
}

void text_addf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_addv(text, format, arguments);
    va_end(arguments);
}

void text_truncate(Text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->bytes[length] = '\0';
    }
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

char *str_copy(Arena *arena, const char *string)
{
    return str_copy_n(arena, string, strlen(string));
}

char *str_copy_n(Arena *arena, const char *bytes, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, bytes, length) : copy;
}

char *str_format(Arena *arena, const char *format, ...)
{
    Text text = text_new(arena);
    va_list arguments;
    va_start(arguments, format);
    text_addv(&text, format, arguments);
    va_end(arguments);
    return text.bytes;
}

char *str_trim(Arena *arena, const char *string)
{
    string += strspn(string, " \t\r\n");
    size_t length = strlen(string);
    while (length && strchr(" \t\r\n", string[length - 1])) {
        length--;
    }
    return str_copy_n(arena, string, length);
}

bool str_equal(const char *left, const char *right)
{
    return left && right ? *left == *right && strcmp(left, right) == 0 : left == right;
}

bool str_starts_with(const char *string, const char *prefix)
{
    while (*prefix && *prefix == *string) {
        prefix++;
        string++;
    }
    return !*prefix;
}

bool str_ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

size_t str_hash(const char *string)
{
    enum { MULTIPLIER = 31 };
    size_t hash = 0;
    for (; *string; string++) {
        hash = hash * MULTIPLIER + (unsigned char)*string;
    }
    return hash;
}

bool str_to_number(const char *string, int64_t *number)
{
    if (!isdigit((unsigned char)*string)) {
        return false;
    }
    char *end = NULL;
    errno = 0;
    *number = strtoll(string, &end, 10);
    return errno == 0 && *end == '\0';
}

int str_index(const char *const *table, const char *string)
{
    for (int i = 0; table[i]; i++) {
        if (str_equal(table[i], string)) {
            return i;
        }
    }
    return -1;
}

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* Levenshtein distance, ignoring letter case. */
static size_t edit_distance(const char *name, const char *typed)
{
    const size_t length = strnlen(typed, LONGEST_COMPARED_NAME);
    size_t row[LONGEST_COMPARED_NAME + 1];
    for (size_t column = 0; column <= length; column++) {
        row[column] = column;
    }
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= length; column++) {
            const bool same =
                tolower((unsigned char)*name) == tolower((unsigned char)typed[column - 1]);
            const size_t replaced = diagonal + (same ? 0 : 1);
            diagonal = row[column];
            row[column] = smaller(replaced, smaller(row[column], row[column - 1]) + 1);
        }
    }
    return row[length];
}

const char *str_nearest(const char *const *table, const char *typed)
{
    const char *nearest = NULL;
    size_t least = smaller(strlen(typed) / 2, 3) + 1;
    for (; *table; table++) {
        const size_t distance = edit_distance(*table, typed);
        if (distance < least) {
            least = distance;
            nearest = *table;
        }
    }
    return nearest;
}

void text_add_keeping_tail(Text *tail, size_t kept, const char *bytes, size_t length)
{
    if (length >= kept) {
        bytes += length - kept;
        length = kept;
        text_truncate(tail, 0);
    } else if (tail->length + length > kept * 3) {
        memmove(tail->bytes, tail->bytes + tail->length - kept, kept);
        text_truncate(tail, kept);
    }
    text_add_bytes(tail, bytes, length);
}
