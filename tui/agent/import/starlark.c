#include "tui/agent/import/starlark.h"

#include "engine/base/text.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_LIST = 8, MOST_BINDINGS = 1000 };

typedef enum { TOKEN_NAME, TOKEN_STRING, TOKEN_OTHER } TokenKind;

typedef struct {
    TokenKind kind;
    const char *text;
} Token;

typedef struct {
    Arena *arena;
    const char *at;
    size_t line;
    VECTOR(Token) tokens; /* of one statement */
    size_t next;
    StarlarkValue bindings;
} Reader;

static void step(Reader *reader, size_t length)
{
    for (; length && *reader->at; length--) {
        reader->line += *reader->at++ == '\n';
    }
}

/* False for an escape that is not known here, whose value would be a guess. */
static bool add_escape(Text *value, char letter)
{
    static const char LETTERS[] = "ntr\\'\"";
    static const char VALUES[] = "\n\t\r\\'\"";
    const char *known = strchr(LETTERS, letter);
    if (known) {
        text_add_char(value, VALUES[known - LETTERS]);
    }
    return known || letter == '\n';
}

static bool scan_string(Reader *reader, Token *token)
{
    const bool raw = *reader->at == 'r';
    step(reader, raw);
    const char *start = reader->at;
    const size_t width = start[1] == start[0] && start[2] == start[0] ? 3 : 1;
    Text value = text_new(reader->arena);
    token->kind = TOKEN_STRING;
    for (step(reader, width); strncmp(reader->at, start, width) != 0; step(reader, 1)) {
        if (!*reader->at || (*reader->at == '\n' && width == 1)) {
            return false;
        }
        const bool escaped = *reader->at == '\\' && reader->at[1];
        if (!escaped || raw) {
            text_add_bytes(&value, reader->at, escaped ? 2 : 1);
        } else if (!add_escape(&value, reader->at[1])) {
            token->kind = TOKEN_OTHER;
        }
        step(reader, escaped);
    }
    step(reader, width);
    token->text = token->kind == TOKEN_STRING ? text_string(&value) : "?";
    return true;
}

static bool scan_token(Reader *reader, Token *token)
{
    const char *at = reader->at;
    const char quote = at[*at == 'r'];
    if (quote == '"' || quote == '\'') {
        return scan_string(reader, token);
    }
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_') {
        length++;
    }
    *token = (Token){length ? TOKEN_NAME : TOKEN_OTHER,
                     str_copy_n(reader->arena, at, length ? length : 1)};
    step(reader, strlen(token->text));
    return true;
}

static void skip_blanks(Reader *reader, const char *blanks)
{
    while (*reader->at == '#' || (*reader->at && strchr(blanks, *reader->at))) {
        step(reader, *reader->at == '#' ? strcspn(reader->at, "\n") : 1);
    }
}

/* A statement goes on while a bracket is open, and through the indented lines of a block. */
static bool scan_statement(Reader *reader)
{
    int depth = 0;
    bool is_block = false;
    reader->tokens.count = 0;
    reader->next = 0;
    for (;;) {
        skip_blanks(reader, depth ? " \t\r\n" : " \t\r");
        if (*reader->at == '\n' && is_block && isspace((unsigned char)reader->at[1])) {
            step(reader, 1);
            continue;
        }
        if (!*reader->at || *reader->at == '\n' || (*reader->at == ';' && !depth && !is_block)) {
            step(reader, 1);
            return depth == 0;
        }
        depth += (strchr("([{", *reader->at) != NULL) - (strchr(")]}", *reader->at) != NULL);
        is_block = is_block || (*reader->at == ':' && !depth);
        Token token;
        if (depth < 0 || !scan_token(reader, &token)) {
            return false;
        }
        VECTOR_PUSH(reader->arena, &reader->tokens, token);
    }
}

static const char *take(Reader *reader, TokenKind kind, const char *text)
{
    const Token *token =
        reader->next < reader->tokens.count ? &reader->tokens.items[reader->next] : NULL;
    if (!token || token->kind != kind || (text && !str_equal(token->text, text))) {
        return NULL;
    }
    reader->next++;
    return token->text;
}

/* Takes `name =`, or nothing. */
static const char *take_label(Reader *reader)
{
    const size_t start = reader->next;
    const char *name = take(reader, TOKEN_NAME, NULL);
    if (name && take(reader, TOKEN_OTHER, "=")) {
        return name;
    }
    reader->next = start;
    return NULL;
}

static bool read_items(Reader *reader, const char *closer, size_t depth, StarlarkValue *list);

static bool read_value(Reader *reader, size_t depth, StarlarkValue *value)
{
    if (take(reader, TOKEN_OTHER, "[")) {
        return depth < DEEPEST_LIST && read_items(reader, "]", depth + 1, value);
    }
    const char *name = take(reader, TOKEN_NAME, NULL);
    for (size_t i = reader->bindings.items.count; name && i-- > 0;) {
        if (str_equal(reader->bindings.items.items[i].name, name)) {
            *value = reader->bindings.items.items[i];
            return true;
        }
    }
    value->text = name ? NULL : take(reader, TOKEN_STRING, NULL);
    return value->text != NULL;
}

static bool read_items(Reader *reader, const char *closer, size_t depth, StarlarkValue *list)
{
    while (!take(reader, TOKEN_OTHER, closer)) {
        StarlarkValue item = {0};
        const char *label = take_label(reader);
        if (!read_value(reader, depth, &item)) {
            return false;
        }
        item.name = label;
        VECTOR_PUSH(reader->arena, &list->items, item);
        if (!take(reader, TOKEN_OTHER, ",")) {
            return take(reader, TOKEN_OTHER, closer) != NULL;
        }
    }
    return true;
}

static bool read_binding(Reader *reader)
{
    StarlarkValue value = {0};
    const char *name = take_label(reader);
    if (!name || reader->bindings.items.count == MOST_BINDINGS || !read_value(reader, 0, &value) ||
        reader->next != reader->tokens.count) {
        reader->next = 0;
        return false;
    }
    value.name = name;
    VECTOR_PUSH(reader->arena, &reader->bindings.items, value);
    return true;
}

static void read_call(Reader *reader, StarlarkStatement *statement)
{
    const char *function = take(reader, TOKEN_NAME, NULL);
    if (function && take(reader, TOKEN_OTHER, "(") &&
        read_items(reader, ")", 0, &statement->arguments) && reader->next == reader->tokens.count) {
        statement->function = function;
    } else {
        reader->bindings.items.count = 0; /* it may have changed any of them */
    }
}

bool starlark_read(Arena *arena, const char *file, const char *text, StarlarkStatements *statements,
                   Error *error)
{
    Reader reader = {.arena = arena, .at = text, .line = 1};
    for (skip_blanks(&reader, " \t\r\n"); *reader.at; skip_blanks(&reader, " \t\r\n")) {
        const char *start = reader.at;
        StarlarkStatement statement = {.line = reader.line};
        if (!scan_statement(&reader)) {
            return error_set(error, "%s:%zu: a quote or bracket of this statement is not matched",
                             file, statement.line);
        }
        if (!read_binding(&reader)) {
            statement.source = str_copy_n(arena, start, (size_t)(reader.at - start));
            statement.source = str_copy_n(arena, start, strcspn(statement.source, "\r\n"));
            read_call(&reader, &statement);
            VECTOR_PUSH(arena, statements, statement);
        }
    }
    return true;
}
