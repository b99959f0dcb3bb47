/* As much of TOML as registry settings, lock files and agents' rules need. In a string, an escape
 * by number does not keep its meaning. */
#include "engine/base/text.h"
#include "engine/base/utf8.h"
#include "engine/foreign/settings_file.h"

#include <string.h>

enum { DEEPEST = 16 };

typedef struct {
    Arena *arena;
    const char *at;
    Settings settings;
    size_t tables;
} Reader;

static bool take(Reader *reader, const char *token)
{
    reader->at += strspn(reader->at, " \t");
    const bool found = str_starts_with(reader->at, token);
    reader->at += found ? strlen(token) : 0;
    return found;
}

static void skip_blank(Reader *reader)
{
    reader->at += strspn(reader->at, " \t\r\n");
    while (*reader->at == '#') {
        reader->at += strcspn(reader->at, "\r\n");
        reader->at += strspn(reader->at, " \t\r\n");
    }
}

static const char *read_quoted(Reader *reader, const char *quote)
{
    Text text = text_new(reader->arena);
    reader->at += strspn(reader->at, "\r\n");
    while (*reader->at && !str_starts_with(reader->at, quote)) {
        if (quote[0] == '"' && reader->at[0] == '\\' && reader->at[1]) {
            static const char LETTERS[] = "ntr";
            static const char VALUES[] = "\n\t\r";
            const char *letter = strchr(LETTERS, reader->at[1]);
            text_add_bytes(&text, letter ? &VALUES[letter - LETTERS] : reader->at + 1, 1);
            reader->at += 2;
        } else {
            text_add_char(&text, *reader->at++);
        }
    }
    return take(reader, quote) ? text_string(&text) : NULL;
}

/* A string, or else the bare word before any of `stops`. NULL when there is neither. */
static const char *read_word(Reader *reader, const char *stops, bool *is_bare)
{
    static const char *const QUOTES[] = {"\"\"\"", "'''", "\"", "'"};
    for (size_t i = 0; i < COUNT_OF(QUOTES); i++) {
        if (take(reader, QUOTES[i])) {
            return read_quoted(reader, QUOTES[i]);
        }
    }
    const char *start = reader->at;
    const size_t length = strcspn(start, stops);
    reader->at += length;
    *is_bare = true;
    const char *word = str_copy_n(reader->arena, start, length);
    return length && !utf8_has_odd_space(word) ? word : NULL;
}

static bool read_key(Reader *reader, Strings *names)
{
    names->capacity = names->count; /* the first push copies what it shares with its section */
    do {
        const char *name = read_word(reader, " \t\r\n.=[]{},#", &(bool){false});
        if (!name || names->count == DEEPEST) {
            return false;
        }
        strings_push(reader->arena, names, name);
    } while (take(reader, "."));
    return true;
}

static bool read_pair(Reader *reader, Setting setting, size_t depth);

static bool read_inline_table(Reader *reader, const Setting *around, size_t depth)
{
    const Setting section = {.names = around->names, .table = around->table};
    for (skip_blank(reader); !take(reader, "}"); skip_blank(reader)) {
        if (!take(reader, ",") && !read_pair(reader, section, depth)) {
            return false;
        }
    }
    return true;
}

static bool read_value(Reader *reader, Setting *setting, size_t depth)
{
    if (depth > DEEPEST) {
        return false;
    }
    if (take(reader, "{")) {
        setting->table = setting->is_list ? ++reader->tables : setting->table;
        return read_inline_table(reader, setting, depth + 1);
    }
    if (take(reader, "[")) {
        setting->is_list = true;
        for (skip_blank(reader); !take(reader, "]"); skip_blank(reader)) {
            if (!take(reader, ",") && !read_value(reader, setting, depth + 1)) {
                return false;
            }
        }
        return true;
    }
    bool is_bare = false;
    const char *word = read_word(reader, "\r\n,]}#", &is_bare);
    setting->is_bare = is_bare && (setting->is_bare || !setting->values.count);
    if (word) {
        strings_push(reader->arena, &setting->values,
                     is_bare ? str_trim(reader->arena, word) : word);
    }
    return word != NULL;
}

static bool read_pair(Reader *reader, Setting setting, size_t depth)
{
    if (!read_key(reader, &setting.names) || !take(reader, "=") ||
        !read_value(reader, &setting, depth)) {
        return false;
    }
    if (setting.values.count) {
        VECTOR_PUSH(reader->arena, &reader->settings, setting);
    }
    return true;
}

const char *settings_read_toml(Arena *arena, const char *text, Settings *settings)
{
    Reader reader = {.arena = arena, .at = text};
    Setting section = {0};
    bool going = true;
    const char *statement = text;
    for (skip_blank(&reader); going && *reader.at; skip_blank(&reader)) {
        statement = reader.at;
        if (take(&reader, "[")) {
            section = (Setting){.table = take(&reader, "[") ? ++reader.tables : 0};
            going = read_key(&reader, &section.names) && take(&reader, section.table ? "]]" : "]");
        } else {
            going = read_pair(&reader, section, 0);
        }
    }
    *settings = reader.settings;
    return going ? NULL : statement;
}

Settings settings_parse_toml(Arena *arena, const char *text)
{
    Settings settings;
    (void)settings_read_toml(arena, text, &settings);
    return settings;
}
