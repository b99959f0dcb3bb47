/* The parser's view of the text: characters, symbols, keywords, limits and failure. */
#include "engine/shell/parser.h"

#include <string.h>

enum { LONGEST_QUOTED_TOKEN = 24 };

static size_t past_continuations(const Parser *parser, size_t at)
{
    while (parser->text[at] == '\\' && parser->text[at + 1] == '\n') {
        at += 2;
    }
    return at;
}

char scan_peek(Parser *parser)
{
    parser->at = past_continuations(parser, parser->at);
    return parser->text[parser->at];
}

char scan_peek_second(Parser *parser)
{
    if (!scan_peek(parser)) {
        return '\0';
    }
    return parser->text[past_continuations(parser, parser->at + 1)];
}

/* Where `symbol` ends if it is next, or 0. */
static size_t end_of(const Parser *parser, const char *symbol)
{
    size_t at = parser->at;
    for (; *symbol; symbol++, at++) {
        at = past_continuations(parser, at);
        if (parser->text[at] != *symbol) {
            return 0;
        }
    }
    return at;
}

bool scan_sees(Parser *parser, const char *symbol)
{
    return scan_peek(parser) == symbol[0] && end_of(parser, symbol) != 0;
}

bool scan_take(Parser *parser, const char *symbol)
{
    const size_t end = scan_peek(parser) == symbol[0] ? end_of(parser, symbol) : 0;
    if (end) {
        parser->at = end;
    }
    return end != 0;
}

bool scan_ends_word(char character)
{
    static const bool ENDS[UINT8_MAX + 1] = {
        ['\0'] = true, [' '] = true, ['\t'] = true, ['\n'] = true, [';'] = true, ['&'] = true,
        ['|'] = true,  ['('] = true, [')'] = true,  ['<'] = true,  ['>'] = true,
    };
    return ENDS[(unsigned char)character];
}

static bool word_goes_on(const Parser *parser, size_t at)
{
    at = past_continuations(parser, at);
    const char next = parser->text[at];
    if (next == '<' || next == '>') {
        return parser->text[past_continuations(parser, at + 1)] == '(';
    }
    return !scan_ends_word(next);
}

bool scan_sees_word(Parser *parser)
{
    return word_goes_on(parser, parser->at);
}

bool scan_sees_keyword(Parser *parser, const char *keyword)
{
    const size_t end = scan_peek(parser) == keyword[0] ? end_of(parser, keyword) : 0;
    return end && !word_goes_on(parser, end);
}

const char *scan_name(Parser *parser)
{
    size_t length = 0;
    for (size_t at = past_continuations(parser, parser->at); syntax_in_name(parser->text[at]);
         at = past_continuations(parser, at + 1)) {
        length++;
    }
    char *name = arena_alloc(parser->arena, length + 1);
    for (size_t i = 0; i < length; i++) {
        name[i] = scan_peek(parser);
        parser->at++;
    }
    return name;
}

size_t syntax_name_length(const char *text)
{
    size_t length = 0;
    while (!syntax_is_digit(text[0]) && syntax_in_name(text[length])) {
        length++;
    }
    return length;
}

void scan_blanks(Parser *parser)
{
    char next = scan_peek(parser);
    while (next == ' ' || next == '\t') {
        parser->at++;
        next = scan_peek(parser);
    }
    if (next == '#') {
        parser->at += strcspn(parser->text + parser->at, "\n");
    }
}

void scan_newlines(Parser *parser)
{
    scan_blanks(parser);
    while (scan_take(parser, "\n")) {
        parse_here_documents(parser);
        scan_blanks(parser);
    }
}

static size_t offset_in_whole(const Parser *parser, size_t at)
{
    const size_t offset = parser->origin.start + at;
    return offset < parser->origin.end ? offset : parser->origin.end;
}

Span scan_span(const Parser *parser, size_t start)
{
    return (Span){offset_in_whole(parser, start), offset_in_whole(parser, parser->at)};
}

bool scan_take_keyword(Parser *parser, const char *keyword)
{
    scan_blanks(parser);
    return scan_sees_keyword(parser, keyword) && scan_take(parser, keyword);
}

static void fail_for_lack_of(Parser *parser, const char *wanted)
{
    if (scan_peek(parser)) {
        scan_unexpected(parser);
    } else if (parser->status == SHELL_OK) {
        scan_fail(parser, parser->at, str_format(parser->arena, "`%s` is missing", wanted));
    }
}

void scan_expect_keyword(Parser *parser, const char *keyword)
{
    if (!scan_take_keyword(parser, keyword)) {
        fail_for_lack_of(parser, keyword);
    }
}

void scan_expect(Parser *parser, const char *symbol)
{
    scan_blanks(parser);
    if (!scan_take(parser, symbol)) {
        fail_for_lack_of(parser, symbol);
    }
}

static void stop(Parser *parser, ShellStatus status, size_t at, const char *problem)
{
    if (parser->status == SHELL_OK) {
        parser->status = status;
        parser->problem = problem;
        parser->problem_at = offset_in_whole(parser, at);
    }
    parser->at = parser->length;
}

void scan_fail(Parser *parser, size_t at, const char *problem)
{
    stop(parser, SHELL_SYNTAX_ERROR, at, problem);
}

void scan_unexpected(Parser *parser)
{
    const char next = scan_peek(parser);
    if (!next || next == '\n') {
        scan_fail(parser, parser->at, next ? "unexpected end of line" : "unexpected end of text");
        return;
    }
    const char *token = parser->text + parser->at;
    size_t length = 1;
    while (length < LONGEST_QUOTED_TOKEN &&
           (scan_ends_word(next) ? token[length] == next : !scan_ends_word(token[length]))) {
        length++;
    }
    scan_fail(parser, parser->at,
              str_format(parser->arena, "unexpected `%.*s`", (int)length, token));
}

void scan_unclosed(Parser *parser, size_t at, const char *opener)
{
    scan_fail(parser, at, str_format(parser->arena, "%s is never closed", opener));
}

void scan_enter(Parser *parser)
{
    if (++parser->depth > SHELL_MAX_DEPTH) {
        stop(parser, SHELL_TOO_LARGE, parser->at,
             str_format(parser->arena, "nested deeper than %d levels", SHELL_MAX_DEPTH));
    }
}

void scan_leave(Parser *parser)
{
    parser->depth--;
}

void scan_reread(Parser *parser, size_t length)
{
    if (length > parser->rereading_left) {
        stop(parser, SHELL_TOO_LARGE, parser->at, "nested too intricately to read");
        return;
    }
    parser->rereading_left -= length;
}

Parser scan_start_inner(Parser *outer, const char *text, size_t length, size_t start)
{
    scan_reread(outer, length);
    return (Parser){
        .arena = outer->arena,
        .text = text,
        .length = length,
        .at = outer->status == SHELL_OK ? 0 : length,
        .origin = scan_span(outer, start),
        .depth = outer->depth,
        .rereading_left = outer->rereading_left,
    };
}

bool scan_finish_inner(Parser *outer, const Parser *inner)
{
    outer->rereading_left = inner->rereading_left;
    outer->ambiguous |= inner->ambiguous;
    if (inner->status == SHELL_TOO_LARGE) {
        stop(outer, SHELL_TOO_LARGE, inner->problem_at - outer->origin.start, inner->problem);
    }
    return inner->status == SHELL_OK;
}
