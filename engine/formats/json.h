/* Jansson, for text that may not be UTF-8.
 *
 * JSON strings cannot hold arbitrary bytes, and commands and paths can. A byte that is not part of
 * valid UTF-8 travels as the private-use character U+10FF00 plus its value, and comes back as it
 * was. Running out of memory leaves through the arena's guard, so nothing here returns NULL or
 * drops a field. The caller owns each new json_t; the setters take over the value given. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

#include <jansson.h>

json_t *json_new_object(Arena *arena) NEVER_NULL;
json_t *json_new_array(Arena *arena) NEVER_NULL;
json_t *json_new_bytes(Arena *arena, const char *bytes, size_t length) NEVER_NULL;
json_t *json_new_strings(Arena *arena, const Strings *list) NEVER_NULL;

void json_push(Arena *arena, json_t *array, json_t *value);
void json_put(Arena *arena, json_t *object, const char *key, json_t *value);
void json_put_string(Arena *arena, json_t *object, const char *key, const char *string_or_null);
void json_put_strings(Arena *arena, json_t *object, const char *key, const Strings *list);
void json_put_number(Arena *arena, json_t *object, const char *key, int64_t number);
void json_put_bool(Arena *arena, json_t *object, const char *key, bool value);

/* Copies into the arena. A missing field, or one of another type, gives NULL, empty, 0 or false. */
const char *json_as_string(Arena *arena, const json_t *value);
const char *json_get_string(Arena *arena, const json_t *object, const char *key);
Strings json_get_strings(Arena *arena, const json_t *object, const char *key);
int64_t json_get_number(const json_t *object, const char *key);
bool json_get_bool(const json_t *object, const char *key);

/* Appends a string, or null, as json_line() would write it. For output so frequent that building a
 * tree first would be most of its cost. */
void json_write_string(Text *line, const char *string_or_null);
void json_write_strings(Text *line, const Strings *list);

/* One line of ASCII, without a newline: safe to show on a terminal. */
const char *json_line(Arena *arena, const json_t *value) NEVER_NULL;
