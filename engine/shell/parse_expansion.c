/* Parameters, arithmetic, and command and process substitution. */
#include "engine/shell/parser.h"

#include <string.h>

static void add_expansion(Parser *parser, WordDraft *draft, Piece piece, size_t start)
{
    piece.text = parser->text + start;
    piece.length = parser->at - start;
    parser->plain &= piece.kind == PIECE_PARAMETER;
    draft_add(parser, draft, piece);
}

static bool is_special_parameter(char character)
{
    return character && strchr("@*#?-$!", character);
}

static const char *take_character(Parser *parser)
{
    const char character = scan_peek(parser);
    parser->at++;
    return str_copy_n(parser->arena, &character, 1);
}

/* The commands after an opening parenthesis, and the closing one. */
static const Node *parse_substituted(Parser *parser)
{
    const HereDocuments outer = parser->pending;
    const bool was_inside = parser->in_substitution;
    parser->pending = (HereDocuments){0};
    parser->in_substitution = true;
    scan_enter(parser);
    const Node *body = parse_list(parser);
    scan_expect(parser, ")");
    scan_leave(parser);

    const HereDocuments unread = parser->pending;
    parser->pending = outer;
    parser->in_substitution = was_inside;
    for (size_t i = 0; i < unread.count; i++) {
        VECTOR_PUSH(parser->arena, &parser->pending, unread.items[i]);
        parser->ambiguous = true;
    }
    return body;
}

/* Commands that bash parses only when it comes to run them. */
static Piece parse_deferred(Parser *parser, const char *text, size_t length, size_t start)
{
    Parser inner = scan_start_inner(parser, text, length, start);
    scan_enter(&inner);
    const Node *body = parse_whole(&inner);
    const bool parsed = scan_finish_inner(parser, &inner);
    return (Piece){.kind = parsed ? PIECE_COMMAND : PIECE_UNREADABLE, .body = body};
}

static Piece parse_deferred_since(Parser *parser, size_t start)
{
    if (parser->status != SHELL_OK) {
        return (Piece){.kind = PIECE_UNREADABLE};
    }
    const size_t length = parser->at - 1 - start;
    const char *text = str_copy_n(parser->arena, parser->text + start, length);
    return parse_deferred(parser, text, length, start);
}

/* After $( comes arithmetic only if a second parenthesis closes together with the first. */
static Piece parse_parenthesised(Parser *parser)
{
    const size_t start = parser->at;
    if (!scan_take(parser, "(")) {
        return (Piece){.kind = PIECE_COMMAND, .body = parse_substituted(parser)};
    }
    const Word *expression = parse_enclosed(parser, ')', QUOTING_WEAK);
    if (scan_take(parser, ")")) {
        return (Piece){.kind = PIECE_ARITHMETIC, .inner = expression};
    }
    parse_enclosed(parser, ')', QUOTING_WEAK);
    return parse_deferred_since(parser, start);
}

static void parse_operation(Parser *parser, Parameter *parameter)
{
    static const char *const OPERATIONS[] = {":-", ":=", ":?", ":+", "##", "%%", "//", "^^",
                                             ",,", "-",  "=",  "?",  "+",  "#",  "%",  "/",
                                             "^",  ",",  ":",  "@",  "*",  "~"};
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
        if (scan_take(parser, OPERATIONS[i])) {
            memcpy(parameter->operation, OPERATIONS[i], strlen(OPERATIONS[i]) + 1);
            return;
        }
    }
}

/* A subscript cannot outlast the braces around it, so an unclosed one is left to the operand. */
static bool sees_subscript(Parser *parser)
{
    if (scan_peek(parser) != '[') {
        return false;
    }
    const char *rest = parser->text + parser->at;
    return rest[strcspn(rest, "]}$")] != '}';
}

static Piece parse_braced(Parser *parser, Quoting quoting)
{
    Parameter *parameter = ARENA_NEW(parser->arena, Parameter);
    parameter->braced = true;
    parameter->name = "";
    const char first = scan_peek(parser);
    const char second = scan_peek_second(parser);
    if ((first == '#' || first == '!') &&
        (syntax_in_name(second) || second == '@' || second == '*' || second == '#')) {
        parameter->prefix = *take_character(parser);
    }
    if (syntax_in_name(scan_peek(parser))) {
        parameter->name = scan_name(parser);
    } else if (is_special_parameter(scan_peek(parser)) && !scan_sees(parser, "$(") &&
               !scan_sees(parser, "${")) {
        parameter->name = take_character(parser);
    }
    if (sees_subscript(parser) && scan_take(parser, "[")) {
        parameter->subscript = parse_enclosed(parser, ']', QUOTING_WEAK);
    }
    parse_operation(parser, parameter);

    /* A pattern keeps its own quoting inside double quotes, and an offset is arithmetic. */
    const bool is_pattern = strpbrk(parameter->operation, "#%/^,") != NULL;
    const bool is_weak =
        str_equal(parameter->operation, ":") || (quoting != QUOTING_NONE && !is_pattern);
    const Word *operand = parse_enclosed(parser, '}', is_weak ? QUOTING_WEAK : QUOTING_NONE);
    if (!parameter->operation[0] && operand->pieces) {
        parameter->name = "";
    }
    return (Piece){.kind = PIECE_PARAMETER, .parameter = parameter, .inner = operand};
}

static Piece parse_unbraced(Parser *parser)
{
    Parameter *parameter = ARENA_NEW(parser->arena, Parameter);
    const char first = scan_peek(parser);
    const bool is_name = syntax_in_name(first) && !syntax_is_digit(first);
    parameter->name = is_name ? scan_name(parser) : take_character(parser);
    return (Piece){.kind = PIECE_PARAMETER, .parameter = parameter};
}

void parse_dollar(Parser *parser, WordDraft *draft, Quoting quoting)
{
    const size_t start = parser->at++;
    const char next = scan_peek(parser);
    const bool quotes_pair = quoting == QUOTING_NONE || quoting == QUOTING_WEAK;
    Piece piece;
    if (next == '\'' && quotes_pair) {
        parse_escaped_quotes(parser, draft, quoting);
        return;
    }
    if (next == '"' && quotes_pair) {
        parse_double_quotes(parser, draft);
        return;
    }
    if (scan_take(parser, "(")) {
        piece = parse_parenthesised(parser);
    } else if (scan_take(parser, "{")) {
        piece = parse_braced(parser, quoting);
    } else if (scan_take(parser, "[")) {
        piece = (Piece){PIECE_ARITHMETIC, .inner = parse_enclosed(parser, ']', QUOTING_WEAK)};
    } else if (syntax_in_name(next) || is_special_parameter(next)) {
        piece = parse_unbraced(parser);
    } else {
        draft_add_text(parser, draft, parser->text + start, 1, quoting != QUOTING_NONE);
        return;
    }
    piece.quoted = quoting != QUOTING_NONE;
    add_expansion(parser, draft, piece, start);
}

void parse_backticks(Parser *parser, WordDraft *draft, Quoting quoting)
{
    const size_t start = parser->at++;
    const char *escapable = quoting == QUOTING_DOUBLE ? "$`\\\"" : "$`\\";
    Text body = text_new(parser->arena);
    while (!scan_take(parser, "`")) {
        const char *next = parser->text + parser->at;
        if (!next[0] || !next[1]) {
            scan_unclosed(parser, start, "a backtick");
            return;
        }
        const bool escapes = next[0] == '\\' && strchr(escapable, next[1]);
        text_add_char(&body, next[escapes]);
        parser->at += escapes ? 2 : 1;
    }
    Piece piece = parse_deferred(parser, text_string(&body), body.length, start + 1);
    piece.quoted = quoting != QUOTING_NONE;
    add_expansion(parser, draft, piece, start);
}

void parse_process_substitution(Parser *parser, WordDraft *draft)
{
    const size_t start = parser->at;
    const PieceKind kind = parser->text[parser->at++] == '<' ? PIECE_READ_PIPE : PIECE_WRITE_PIPE;
    scan_expect(parser, "(");
    add_expansion(parser, draft, (Piece){.kind = kind, .body = parse_substituted(parser)}, start);
}
