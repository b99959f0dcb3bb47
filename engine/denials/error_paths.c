#include "engine/denials/error_paths.h"

#include <ctype.h>
#include <string.h>

enum {
    READ_BYTES = 64 * 1024,
    LONGEST_LINE = 2048,
    MOST_QUOTED = 3,
    MOST_READINGS = 8,
    ESCAPE = 0x1b,
};

typedef struct {
    const char *words;
    ErrorPathKind kind;
} Phrase;

static const Phrase PHRASES[] = {
    {"read-only file system", ERROR_PATH_READ_ONLY},
    {"device or resource busy", ERROR_PATH_READ_ONLY},
    {"resource busy or locked", ERROR_PATH_READ_ONLY},
    {"permission denied", ERROR_PATH_FORBIDDEN},
    {"operation not permitted", ERROR_PATH_FORBIDDEN},
    {"AccessDeniedException", ERROR_PATH_FORBIDDEN},
    {"connect EACCES", ERROR_PATH_FORBIDDEN},
    {"no such file", ERROR_PATH_MISSING},
    {"NoSuchFileException", ERROR_PATH_MISSING},
    {"directory nonexistent", ERROR_PATH_MISSING},
    {"connect ENOENT", ERROR_PATH_MISSING},
    {"cannot find module", ERROR_PATH_MISSING},
    {"does not exist", ERROR_PATH_MISSING},
    {"does not appear to be a git repository", ERROR_PATH_MISSING},
    {"not found", ERROR_PATH_MISSING},
    {"cannot connect to", ERROR_PATH_NO_SERVER},
};

static const char *const WRITING_WORDS[] = {
    "cannot create", "cannot touch", "cannot remove",  "to create",   "not create",
    "to write",      "not write",    "cannot write",   "for writing", "output file",
    "mkdir ",        "nonexistent",  "temporary file", NULL,
};

static const struct {
    const char *open;
    const char *close;
} QUOTES[] = {{"'", "'"}, {"\"", "\""}, {"`", "`"}, {"`", "'"}, {"\u2018", "\u2019"}};

/* Without a terminal's colours, and with a line for each carriage return. */
static Strings plain_lines(Arena *arena, const Text *output)
{
    const char *bytes = text_string(output);
    Text plain = text_new(arena);
    size_t i = output->length > READ_BYTES ? output->length - READ_BYTES : 0;
    for (; i < output->length; i++) {
        if (bytes[i] == ESCAPE && bytes[i + 1] == '[') {
            i += 2 + strspn(bytes + i + 2, "0123456789;?");
        } else if (bytes[i] == '\r' || bytes[i] == '\0') {
            text_add_char(&plain, '\n');
        } else {
            text_add_char(&plain, bytes[i]);
        }
    }
    return strings_split(arena, text_string(&plain), '\n');
}

/* An apostrophe inside a word neither opens nor closes. Returns what follows, or NULL. */
static const char *read_quoted(Arena *arena, const char *at, Strings *found)
{
    for (size_t i = 0; i < COUNT_OF(QUOTES); i++) {
        if (!str_starts_with(at, QUOTES[i].open)) {
            continue;
        }
        const char *start = at + strlen(QUOTES[i].open);
        const size_t length = strlen(QUOTES[i].close);
        const char *end = strstr(start, QUOTES[i].close);
        while (end && isalnum((unsigned char)end[length])) {
            end = strstr(end + length, QUOTES[i].close);
        }
        if (end) {
            strings_push(arena, found, str_copy_n(arena, start, (size_t)(end - start)));
            return end + length;
        }
    }
    return NULL;
}

static Strings quoted_in(Arena *arena, const char *line, const Phrase *phrase)
{
    Strings found = {0};
    for (const char *at = line; *at && found.count < MOST_QUOTED;) {
        const bool in_word = at > line && isalnum((unsigned char)at[-1]);
        const char *after = in_word ? NULL : read_quoted(arena, at, &found);
        if (after && strcasestr(found.items[found.count - 1], phrase->words)) {
            found.count--; /* the message itself is quoted */
        }
        at = after ? after : at + 1;
    }
    return found;
}

/* The stretch between two colons that ends at `end`. */
static const char *clause_before(Arena *arena, const char *line, const char *end)
{
    while (end > line && strchr(" :(", end[-1])) {
        end--;
    }
    const char *start = end;
    while (start > line && !(start - line >= 2 && str_starts_with(start - 2, ": "))) {
        start--;
    }
    return str_copy_n(arena, start, (size_t)(end - start));
}

/* Nothing marks where a path with spaces starts, unless it is absolute. */
static Strings readings_of(Arena *arena, const char *clause)
{
    const char *url = strstr(clause, "unix://");
    if (url) {
        url += strlen("unix://");
        const char *word = str_copy_n(arena, url, strcspn(url, " :;"));
        return STRINGS(arena, word, str_copy_n(arena, word, strlen(word) - (*word ? 1 : 0)));
    }
    const char *absolute = *clause == '/' ? clause : strstr(clause, " /");
    if (absolute) {
        return STRINGS(arena, str_trim(arena, absolute));
    }
    Strings readings = {0};
    for (const char *at = clause; *at && readings.count < MOST_READINGS; at += strspn(at, " ")) {
        strings_push(arena, &readings, at);
        at += strcspn(at, " ");
    }
    return readings;
}

static Strings unquoted_in(Arena *arena, const char *line, const char *at, const Phrase *phrase)
{
    const char *after = at + strlen(phrase->words);
    if (strstr(line, "unix://")) {
        return readings_of(arena, line);
    }
    if (str_starts_with(after, ": /") || str_starts_with(after, " /") ||
        str_ends_with(phrase->words, "Exception")) {
        return readings_of(arena, after + strspn(after, ": "));
    }
    const char *call = strstr(line, ": connect: "); /* Go */
    return readings_of(arena, clause_before(arena, line, call ? call : at));
}

static bool says_writing(const char *line)
{
    for (size_t i = 0; WRITING_WORDS[i]; i++) {
        if (strcasestr(line, WRITING_WORDS[i])) {
            return true;
        }
    }
    return false;
}

static void read_line(Arena *arena, const char *line, ErrorPaths *found)
{
    const Phrase *phrase = PHRASES;
    const char *at = NULL;
    while (!(at = strcasestr(line, phrase->words))) {
        if (++phrase == PHRASES + COUNT_OF(PHRASES)) {
            return;
        }
    }
    ErrorPath error_path = {.kind = phrase->kind,
                            .writing = says_writing(line),
                            .removing = strstr(phrase->words, "busy") ||
                                        strcasestr(line, "remove") || strcasestr(line, "unlink") ||
                                        strcasestr(line, "rmdir"),
                            .temporary = strstr(line, "temporary file") != NULL};
    const Strings quoted = quoted_in(arena, line, phrase);
    for (size_t i = quoted.count; i-- > 0;) {
        error_path.paths = STRINGS(arena, quoted.items[i]);
        VECTOR_PUSH(arena, found, error_path);
    }
    if (!quoted.count) {
        error_path.paths = unquoted_in(arena, line, at, phrase);
        VECTOR_PUSH(arena, found, error_path);
    }
}

/* Java begins with a thread's name in quotes. Rust's tools give the cause two lines below the path.
 */
static const char *whole_message(Arena *arena, const Strings *lines, size_t position)
{
    const char *line = lines->items[position];
    if (str_starts_with(line, "Exception in thread \"") && strstr(line, "\" ")) {
        return strstr(line, "\" ") + 2;
    }
    if (position < 2 || !str_equal(lines->items[position - 1], "Caused by:")) {
        return line;
    }
    return str_format(arena, "%s: %s", lines->items[position - 2], line + strspn(line, " "));
}

ErrorPaths error_paths_find(Arena *arena, const Text *output)
{
    const Strings lines = plain_lines(arena, output);
    ErrorPaths backwards = {0};
    for (size_t i = lines.count; i-- > 0 && backwards.count + MOST_QUOTED <= MOST_ERROR_PATHS;) {
        const char *message = whole_message(arena, &lines, i);
        if (strlen(message) <= LONGEST_LINE) {
            read_line(arena, message, &backwards);
        }
    }
    ErrorPaths found = {0};
    for (size_t i = backwards.count; i-- > 0;) {
        VECTOR_PUSH(arena, &found, backwards.items[i]);
    }
    return found;
}
