/* Other programs' settings files, as flat lists. Reading never fails: what cannot be understood is
 * left out, and the program itself complains of it. Results live in the arena. */
#pragma once

#include "engine/base/vector.h"

typedef struct {
    Strings names;  /* the sections around it, then its key */
    Strings values; /* one, unless it is a list */
    bool is_list;
    bool is_bare; /* TOML: none of its values was quoted */
    size_t table; /* which table of a TOML array it is in, from 1; else 0 */
} Setting;

typedef VECTOR(Setting) Settings;

/* KEY=VALUE lines with quotes and comments: an .npmrc, or go's env file. */
Settings settings_parse_lines(Arena *arena, const char *text);

/* Python's dialect of INI, where an indented line continues a value. */
Settings settings_parse_ini(Arena *arena, const char *text);

/* It stops at the first mistake. */
Settings settings_parse_toml(Arena *arena, const char *text);

/* The same. Returns the start of the statement with the mistake, or NULL. */
const char *settings_read_toml(Arena *arena, const char *text, Settings *settings);

/* The content of a small regular file without its byte order mark, or NULL. */
const char *settings_file_text(Arena *arena, const char *path);
