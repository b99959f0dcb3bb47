#include "engine/base/vector.h"

#include "engine/base/text.h"

#include <string.h>

enum { FIRST_CAPACITY = 4 };

void *vector_reserve(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity) {
        return items;
    }
    *capacity = count < FIRST_CAPACITY ? FIRST_CAPACITY : count * 2;
    void *larger = arena_array(arena, *capacity, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

void strings_push(Arena *arena, Strings *list, const char *string)
{
    VECTOR_PUSH(arena, list, string);
}

void strings_pushf(Arena *arena, Strings *list, const char *format, ...)
{
    Text text = text_new(arena);
    va_list arguments;
    va_start(arguments, format);
    text_addv(&text, format, arguments);
    va_end(arguments);
    strings_push(arena, list, text.bytes);
}

void strings_push_unique(Arena *arena, Strings *list, const char *string)
{
    if (!strings_contain(list, string)) {
        strings_push(arena, list, string);
    }
}

void strings_extend(Arena *arena, Strings *list, const Strings *more)
{
    for (size_t i = 0; i < more->count; i++) {
        strings_push(arena, list, more->items[i]);
    }
}

bool strings_contain(const Strings *list, const char *string)
{
    for (size_t i = 0; i < list->count; i++) {
        if (str_equal(list->items[i], string)) {
            return true;
        }
    }
    return false;
}

bool strings_equal(const Strings *left, const Strings *right)
{
    return left->count == right->count && strings_start_with(left, right);
}

bool strings_start_with(const Strings *list, const Strings *prefix)
{
    if (prefix->count > list->count) {
        return false;
    }
    for (size_t i = 0; i < prefix->count; i++) {
        if (!str_equal(list->items[i], prefix->items[i])) {
            return false;
        }
    }
    return true;
}

const char *strings_join(Arena *arena, const Strings *list, const char *separator)
{
    Text joined = text_new(arena);
    for (size_t i = 0; i < list->count; i++) {
        text_add(&joined, i ? separator : "");
        text_add(&joined, list->items[i]);
    }
    return text_string(&joined);
}

Strings strings_split(Arena *arena, const char *string, char separator)
{
    const char separators[] = {separator, '\0'};
    Strings pieces = {0};
    string += strspn(string, separators);
    while (*string) {
        const size_t length = strcspn(string, separators);
        strings_push(arena, &pieces, str_copy_n(arena, string, length));
        string += length + strspn(string + length, separators);
    }
    return pieces;
}

Strings strings_from_array(Arena *arena, const char *const *array)
{
    Strings list = {0};
    for (; *array; array++) {
        strings_push(arena, &list, *array);
    }
    return list;
}

char **strings_to_array(Arena *arena, const Strings *list)
{
    char **array = arena_array(arena, list->count + 1, sizeof(char *));
    for (size_t i = 0; i < list->count; i++) {
        array[i] = str_copy(arena, list->items[i]);
    }
    return array;
}

const char *environment_get(const Strings *environment, const char *name)
{
    const size_t length = strlen(name);
    for (size_t i = 0; i < environment->count; i++) {
        const char *entry = environment->items[i];
        if (strncmp(entry, name, length) == 0 && entry[length] == '=') {
            return entry + length + 1;
        }
    }
    return NULL;
}
