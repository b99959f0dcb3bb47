#include "engine/foreign/settings_file.h"

#include "engine/base/file.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_FILE = 4 << 20 };

const char *settings_file_text(Arena *arena, const char *path)
{
    Text content = text_new(arena);
    Error ignored;
    return file_read_text(path, LARGEST_FILE, &content, &ignored) ? text_string(&content) : NULL;
}

/* The next line that is neither blank nor a comment, or NULL. */
static const char *next_line(Arena *arena, const char **text, size_t *indent)
{
    while (**text) {
        const char *start = *text;
        const size_t length = strcspn(start, "\r\n");
        *text = start + length + strspn(start + length, "\r\n");
        *indent = strspn(start, " \t");
        if (*indent < length && !strchr("#;", start[*indent])) {
            return str_trim(arena, str_copy_n(arena, start, length));
        }
    }
    return NULL;
}

static const char *unquote(Arena *arena, const char *written)
{
    const char *text = str_trim(arena, written);
    const char *end = text[0] == '"' || text[0] == '\'' ? strchr(text + 1, text[0]) : NULL;
    if (end) {
        return str_copy_n(arena, text + 1, (size_t)(end - text) - 1);
    }
    return str_trim(arena, str_copy_n(arena, text, strcspn(text, "#;")));
}

Settings settings_parse_lines(Arena *arena, const char *text)
{
    Settings settings = {0};
    size_t indent = 0;
    for (const char *line; (line = next_line(arena, &text, &indent)) && line[0] != '[';) {
        const size_t length = strcspn(line, "=");
        const char *key = unquote(arena, str_copy_n(arena, line, length));
        const char *value = line[length] ? unquote(arena, line + length + 1) : "true";
        VECTOR_PUSH(arena, &settings,
                    (Setting){.names = STRINGS(arena, key), .values = STRINGS(arena, value)});
    }
    return settings;
}

static const char *ini_key(Arena *arena, const char *line, size_t length)
{
    char *key = str_trim(arena, str_copy_n(arena, line, length));
    for (char *letter = key; *letter; letter++) {
        *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
    }
    return key + strspn(key, "-");
}

Settings settings_parse_ini(Arena *arena, const char *text)
{
    Settings settings = {0};
    const char *section = NULL;
    size_t key_indent = SIZE_MAX;
    size_t indent = 0;
    for (const char *line; (line = next_line(arena, &text, &indent));) {
        const size_t length = strcspn(line, "=:");
        if (settings.count && indent > key_indent) {
            strings_push(arena, &settings.items[settings.count - 1].values, line);
        } else if (line[0] == '[') {
            section = str_copy_n(arena, line + 1, strcspn(line + 1, "]"));
            key_indent = SIZE_MAX;
        } else if (section && line[length]) {
            key_indent = indent;
            VECTOR_PUSH(arena, &settings,
                        (Setting){.names = STRINGS(arena, section, ini_key(arena, line, length)),
                                  .values = STRINGS(arena, str_trim(arena, line + length + 1))});
        }
    }
    return settings;
}
