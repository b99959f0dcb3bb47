/* A shortcut past Jansson's reader, which would be a fifth of a batch's time. */
#include "engine/formats/json.h"

#include <string.h>

enum { MOST_FIELDS = 16 };

static bool take(const char **at, const char *token)
{
    *at += strspn(*at, " ");
    const bool found = str_starts_with(*at, token);
    *at += found ? strlen(token) : 0;
    return found;
}

static const char *take_string(Arena *arena, const char **at)
{
    static const char ESCAPED[] = "\"\\nt";
    static const char MEANT[] = "\"\\\n\t";
    if (!take(at, "\"")) {
        return NULL;
    }
    Text string = text_new(arena);
    for (;; *at += 2) {
        const size_t length = json_verbatim_length(*at);
        text_add_bytes(&string, *at, length);
        *at += length;
        const char *escape = **at == '\\' && (*at)[1] ? strchr(ESCAPED, (*at)[1]) : NULL;
        if (!escape) {
            return take(at, "\"") ? text_string(&string) : NULL;
        }
        text_add_char(&string, MEANT[escape - ESCAPED]);
    }
}

const char *json_flat_string(Arena *arena, const char *bytes, size_t length, const char *key)
{
    const char *const start = str_copy_n(arena, bytes, length);
    const char *at = start;
    const char *wanted = NULL;
    Strings names = {0};
    while (names.count < MOST_FIELDS && take(&at, names.count ? "," : "{")) {
        const char *name = take_string(arena, &at);
        if (!name || strings_contain(&names, name) || !take(&at, ":")) {
            return NULL;
        }
        strings_push(arena, &names, name);
        if (take(&at, "true") || take(&at, "false")) {
            continue;
        }
        const char *value = take_string(arena, &at);
        if (!value) {
            return NULL;
        }
        wanted = str_equal(name, key) ? value : wanted;
    }
    return take(&at, "}") && at == start + length ? wanted : NULL;
}
