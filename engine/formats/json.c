#include "engine/formats/json.h"

#include "engine/base/utf8.h"

#include <string.h>

enum { RAW_BYTE_BASE = 0x10ff00, FIRST_RAW_BYTE = RAW_BYTE_BASE + 0x80 };

static json_t *made(Arena *arena, json_t *value)
{
    if (!value) {
        arena_exhausted(arena);
    }
    return value;
}

json_t *json_new_object(Arena *arena)
{
    return made(arena, json_object());
}

json_t *json_new_array(Arena *arena)
{
    return made(arena, json_array());
}

/* The length of the start of `bytes` that JSON can carry as it is. */
static size_t plain_length(const char *bytes, size_t length)
{
    size_t at = 0;
    while (at < length) {
        uint32_t character = (unsigned char)bytes[at];
        const size_t size = character < 0x80 ? 1 : utf8_decode(bytes + at, length - at, &character);
        if (size == 0 || character >= FIRST_RAW_BYTE) {
            break;
        }
        at += size;
    }
    return at;
}

json_t *json_new_bytes(Arena *arena, const char *bytes, size_t length)
{
    if (plain_length(bytes, length) == length) {
        return made(arena, json_stringn_nocheck(bytes, length));
    }
    Text valid = text_new(arena);
    for (size_t at = 0; at < length;) {
        const size_t plain = plain_length(bytes + at, length - at);
        text_add_bytes(&valid, bytes + at, plain);
        at += plain;
        if (at < length) {
            utf8_add(&valid, (uint32_t)RAW_BYTE_BASE + (unsigned char)bytes[at++]);
        }
    }
    return made(arena, json_stringn_nocheck(text_string(&valid), valid.length));
}

json_t *json_new_strings(Arena *arena, const Strings *list)
{
    json_t *array = json_new_array(arena);
    for (size_t i = 0; i < list->count; i++) {
        json_push(arena, array, json_new_bytes(arena, list->items[i], strlen(list->items[i])));
    }
    return array;
}

void json_push(Arena *arena, json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0) {
        arena_exhausted(arena);
    }
}

void json_put(Arena *arena, json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(object, key, value) != 0) {
        arena_exhausted(arena);
    }
}

void json_put_string(Arena *arena, json_t *object, const char *key, const char *string_or_null)
{
    json_put(arena, object, key,
             string_or_null ? json_new_bytes(arena, string_or_null, strlen(string_or_null))
                            : json_null());
}

void json_put_strings(Arena *arena, json_t *object, const char *key, const Strings *list)
{
    json_put(arena, object, key, json_new_strings(arena, list));
}

void json_put_number(Arena *arena, json_t *object, const char *key, int64_t number)
{
    json_put(arena, object, key, json_integer(number));
}

void json_put_bool(Arena *arena, json_t *object, const char *key, bool value)
{
    json_put(arena, object, key, json_boolean(value));
}

const char *json_as_string(Arena *arena, const json_t *value)
{
    const char *bytes = json_string_value(value);
    if (!bytes) {
        return NULL;
    }
    const size_t length = json_string_length(value);
    Text original = text_new(arena);
    for (size_t at = 0; at < length;) {
        const size_t plain = plain_length(bytes + at, length - at);
        text_add_bytes(&original, bytes + at, plain);
        at += plain;
        uint32_t character = 0;
        const size_t size = utf8_decode(bytes + at, length - at, &character);
        if (size == 0) {
            break;
        }
        text_add_char(&original, (char)(character - RAW_BYTE_BASE));
        at += size;
    }
    return text_string(&original);
}

const char *json_get_string(Arena *arena, const json_t *object, const char *key)
{
    return json_as_string(arena, json_object_get(object, key));
}

Strings json_get_strings(Arena *arena, const json_t *object, const char *key)
{
    const json_t *array = json_object_get(object, key);
    Strings list = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *string = json_as_string(arena, json_array_get(array, i));
        if (string) {
            strings_push(arena, &list, string);
        }
    }
    return list;
}

int64_t json_get_number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool json_get_bool(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static int add_to_text(const char *bytes, size_t length, void *text)
{
    text_add_bytes(text, bytes, length);
    return 0;
}

const char *json_line(Arena *arena, const json_t *value)
{
    Text line = text_new(arena);
    const size_t flags = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY;
    if (json_dump_callback(value, add_to_text, &line, flags) != 0) {
        arena_exhausted(arena);
    }
    return text_string(&line);
}

/* The length of the start of `string` that is ASCII and stands for itself between quotes. */
static size_t verbatim_length(const char *string)
{
    const unsigned char *bytes = (const unsigned char *)string;
    size_t length = 0;
    while (bytes[length] >= ' ' && bytes[length] <= '~' && bytes[length] != '"' &&
           bytes[length] != '\\') {
        length++;
    }
    return length;
}

/* False, part-way, at a character that is neither printable ASCII nor a newline. */
static bool write_ordinary(Text *line, const char *string)
{
    text_add_char(line, '"');
    for (;; string++) {
        const size_t length = verbatim_length(string);
        text_add_bytes(line, string, length);
        string += length;
        if (*string == '\n') {
            text_add(line, "\\n");
        } else if (*string == '"' || *string == '\\') {
            text_add_char(line, '\\');
            text_add_char(line, *string);
        } else {
            text_add_char(line, '"');
            return !*string;
        }
    }
}

void json_write_string(Text *line, const char *string_or_null)
{
    const size_t start = line->length;
    if (!string_or_null) {
        text_add(line, "null");
    } else if (!write_ordinary(line, string_or_null)) {
        text_truncate(line, start);
        json_auto_t *value = json_new_bytes(line->arena, string_or_null, strlen(string_or_null));
        text_add(line, json_line(line->arena, value));
    }
}

void json_write_strings(Text *line, const Strings *list)
{
    text_add_char(line, '[');
    for (size_t i = 0; i < list->count; i++) {
        text_add(line, i ? "," : "");
        json_write_string(line, list->items[i]);
    }
    text_add_char(line, ']');
}
