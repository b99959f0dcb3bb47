#include "tui/agent/setup/settings_json.h"

#include "engine/base/utf8.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_NESTING = 200 };

static const char DIGITS[] = "0123456789";

typedef struct {
    const JsonSource *source;
    const char *at;
    Error *error;
} Reader;

bool source_reject(const JsonSource *source, const char *at, const char *cause, Error *error)
{
    size_t line = 1;
    for (const char *next = source->text; next < at; next++) {
        line += *next == '\n';
    }
    return error_set(error, "%s:%zu: %s", source->name, line, cause);
}

static bool reject(const Reader *reader, const char *cause)
{
    return source_reject(reader->source, reader->at, cause, reader->error);
}

static bool expected(const Reader *reader, const char *what)
{
    Arena *arena = reader->source->arena;
    if (utf8_odd_space_size(reader->at)) {
        return reject(reader, ODD_SPACE_CAUSE);
    }
    const int shown = (int)strcspn(reader->at, "\r\n");
    return reject(reader, *reader->at ? str_format(arena, "expected %s, found `%.*s`", what,
                                                   shown < 12 ? shown : 12, reader->at)
                                      : str_format(arena, "expected %s, but the file ends", what));
}

static bool skip_blanks(Reader *reader)
{
    for (;;) {
        reader->at += strspn(reader->at, " \t\r\n");
        const bool is_block = str_starts_with(reader->at, "/*");
        if (!is_block && !str_starts_with(reader->at, "//")) {
            return true;
        }
        if (!reader->source->allows_comments) {
            return reject(reader, "a comment, which this agent's settings cannot hold");
        }
        const char *end = is_block ? strstr(reader->at + 2, "*/") : NULL;
        if (is_block && !end) {
            return reject(reader, "this comment never ends");
        }
        reader->at = end ? end + 2 : reader->at + strcspn(reader->at, "\n");
    }
}

static bool skip_escape(Reader *reader)
{
    const char *escape = reader->at + 1;
    if (*escape == 'u' && strspn(escape + 1, "0123456789abcdefABCDEF") >= 4) {
        reader->at += strlen("\\u0000");
        return true;
    }
    reader->at += *escape ? 2 : 1;
    return (*escape && strchr("\"\\/bfnrt", *escape)) ||
           source_reject(reader->source, escape, "an unknown escape; write a backslash as \\\\",
                         reader->error);
}

static bool read_string(Reader *reader, const char **string)
{
    const char *start = reader->at++;
    while (*reader->at != '"') {
        if ((unsigned char)*reader->at < ' ') {
            return reject(reader, "a string has no closing quote, or holds a control character");
        }
        if (*reader->at != '\\') {
            reader->at++;
        } else if (!skip_escape(reader)) {
            return false;
        }
    }
    reader->at++;
    const size_t length = (size_t)(reader->at - start);
    Arena *arena = reader->source->arena;
    /* Jansson refuses a NUL or half a surrogate pair, which the agents take. Those stay encoded. */
    json_t *decoded = json_loadb(start, length, JSON_DECODE_ANY, NULL);
    *string = decoded ? json_as_string(arena, decoded) : str_copy_n(arena, start, length);
    json_decref(decoded);
    return true;
}

/* Numbers are only measured, so they may be of any size. 0 for what is not one. */
static size_t number_length(const char *start)
{
    const char *at = start + (*start == '-');
    if (!isdigit((unsigned char)*at)) {
        return 0;
    }
    at += *at == '0' ? 1 : strspn(at, DIGITS);
    if (*at == '.' && isdigit((unsigned char)at[1])) {
        at += 1 + strspn(at + 1, DIGITS);
    }
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        at = isdigit((unsigned char)*exponent) ? exponent + strspn(exponent, DIGITS) : at;
    }
    return (size_t)(at - start);
}

static bool read_literal(Reader *reader, JsonSpan *span)
{
    static const char *const WORDS[] = {"true", "false", "null"};
    size_t length = number_length(reader->at);
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        length = str_starts_with(reader->at, WORDS[i]) ? strlen(WORDS[i]) : length;
    }
    span->kind = SPAN_LITERAL;
    span->string = str_copy_n(reader->source->arena, reader->at, length);
    reader->at += length;
    return length > 0 || expected(reader, "a value");
}

static bool read_key(Reader *reader, JsonSpan *member)
{
    if (*reader->at != '"') {
        return expected(reader, "a key in double quotes");
    }
    if (!read_string(reader, &member->key) || !skip_blanks(reader)) {
        return false;
    }
    if (*reader->at != ':') {
        return expected(reader, "a colon");
    }
    reader->at++;
    return skip_blanks(reader);
}

static bool read_value(Reader *reader, JsonSpan *span, size_t depth);

static bool read_children(Reader *reader, JsonSpan *container, size_t depth)
{
    Arena *arena = reader->source->arena;
    const bool is_object = container->kind == SPAN_OBJECT;
    const char closer = is_object ? '}' : ']';
    reader->at++;
    if (!skip_blanks(reader)) {
        return false;
    }
    while (*reader->at != closer) {
        JsonSpan *child = ARENA_NEW(arena, JsonSpan);
        *child = (JsonSpan){.parent = container, .lead = reader->at};
        VECTOR_PUSH(arena, &container->children, child);
        if ((is_object && !read_key(reader, child)) || !read_value(reader, child, depth + 1) ||
            !skip_blanks(reader)) {
            return false;
        }
        if (*reader->at == closer) {
            break;
        }
        if (*reader->at != ',') {
            return expected(reader, is_object ? "a comma or }" : "a comma or ]");
        }
        child->comma = reader->at++;
        if (!skip_blanks(reader)) {
            return false;
        }
        if (*reader->at == closer) {
            return source_reject(reader->source, child->comma, "a comma with nothing after it",
                                 reader->error);
        }
    }
    reader->at++;
    return true;
}

static bool read_value(Reader *reader, JsonSpan *span, size_t depth)
{
    span->start = reader->at;
    bool is_read = false;
    if (*reader->at == '{' || *reader->at == '[') {
        span->kind = *reader->at == '{' ? SPAN_OBJECT : SPAN_ARRAY;
        is_read = depth < DEEPEST_NESTING
                      ? read_children(reader, span, depth)
                      : reject(reader, "it is nested too deeply; the limit is 200");
    } else if (*reader->at == '"') {
        span->kind = SPAN_STRING;
        is_read = read_string(reader, &span->string);
    } else {
        is_read = read_literal(reader, span);
    }
    span->end = reader->at;
    return is_read;
}

bool source_parse(JsonSource *source, Error *error)
{
    Reader reader = {source, source->text, error};
    source->root = NULL;
    if (!skip_blanks(&reader)) {
        return false;
    }
    if (!*reader.at) {
        return true;
    }
    JsonSpan *root = ARENA_NEW(source->arena, JsonSpan);
    root->lead = reader.at;
    source->root = root;
    return read_value(&reader, root, 0) && skip_blanks(&reader) &&
           (!*reader.at || expected(&reader, "the end of the file"));
}

const JsonSpan *span_member(const JsonSpan *object, const char *key)
{
    for (size_t i = object ? object->children.count : 0; i > 0; i--) {
        if (str_equal(object->children.items[i - 1]->key, key)) {
            return object->children.items[i - 1];
        }
    }
    return NULL;
}

const char *span_text(const JsonSpan *object, const char *key)
{
    const JsonSpan *member = span_member(object, key);
    return member ? member->string : NULL;
}
