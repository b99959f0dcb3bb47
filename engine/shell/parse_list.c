/* Lines, lists, && and || chains, and pipelines. */
#include "engine/shell/parser.h"

/* Backticks, here-documents and (( that is not arithmetic are parsed twice. */
enum { REREADING_ALLOWANCE = 64 * 1024, REREADING_PER_BYTE = 4 };

Node *parse_node(Parser *parser, NodeKind kind)
{
    Node *node = ARENA_NEW(parser->arena, Node);
    node->kind = kind;
    node->span = scan_span(parser, parser->at);
    return node;
}

static bool sees_list_end(Parser *parser)
{
    static const char *const CLOSERS[] = {"then", "else", "elif", "fi", "do", "done", "esac", "}"};
    const char next = scan_peek(parser);
    for (size_t i = 0; i < COUNT_OF(CLOSERS); i++) {
        if (next == CLOSERS[i][0] && scan_sees_keyword(parser, CLOSERS[i])) {
            return true;
        }
    }
    return !next || next == ')' || scan_sees(parser, ";;") || scan_sees(parser, ";&");
}

Node *parse_command(Parser *parser)
{
    Node *compound = parse_compound(parser);
    if (compound) {
        return compound;
    }
    if (scan_take_keyword(parser, "function")) {
        return parse_function(parser);
    }
    if (scan_take_keyword(parser, "coproc")) {
        return parse_coprocess(parser);
    }
    if (sees_list_end(parser) || scan_sees_keyword(parser, "in") ||
        scan_sees_keyword(parser, "]]") || scan_sees_keyword(parser, "!")) {
        scan_unexpected(parser);
    }
    return parse_simple(parser);
}

/* Takes any number of ! and time. True if there was one. */
static bool take_pipeline_prefixes(Parser *parser, bool *negated)
{
    for (bool taken = false;; taken = true) {
        if (scan_take_keyword(parser, "!")) {
            *negated = !*negated;
        } else if (scan_take_keyword(parser, "time")) {
            scan_take_keyword(parser, "-p");
            scan_take_keyword(parser, "--");
        } else {
            return taken;
        }
    }
}

static bool take_pipe(Parser *parser)
{
    scan_blanks(parser);
    return !scan_sees(parser, "||") && (scan_take(parser, "|&") || scan_take(parser, "|"));
}

static Node *parse_pipeline(Parser *parser)
{
    bool negated = false;
    const bool prefixed = take_pipeline_prefixes(parser, &negated);
    const char next = scan_peek(parser);
    if (prefixed && (!next || next == ';' || next == '\n')) {
        return parse_node(parser, NODE_LIST);
    }
    Node *first = parse_command(parser);
    for (Node *last = first; take_pipe(parser); last = last->next) {
        scan_newlines(parser);
        last->next = parse_command(parser);
    }
    if (!first->next && !negated) {
        return first;
    }
    Node *pipeline = parse_node(parser, NODE_PIPELINE);
    pipeline->span.start = first->span.start;
    pipeline->negated = negated;
    pipeline->body = first;
    return pipeline;
}

static Node *parse_chain(Parser *parser)
{
    Node *first = parse_pipeline(parser);
    for (Node *last = first;; last = last->next) {
        const bool after_failure = scan_take(parser, "||");
        if (!after_failure && !scan_take(parser, "&&")) {
            break;
        }
        scan_newlines(parser);
        last->next = parse_pipeline(parser);
        last->next->after_failure = after_failure;
    }
    if (!first->next) {
        return first;
    }
    Node *chain = parse_node(parser, NODE_CHAIN);
    chain->span.start = first->span.start;
    chain->body = first;
    return chain;
}

/* Appends the chains up to the end of the line or of the list. Returns the next free link. */
static Node **parse_line(Parser *parser, Node **link)
{
    bool separated = true;
    while (separated && scan_peek(parser) != '\n' && !sees_list_end(parser)) {
        Node *item = parse_chain(parser);
        *link = item;
        link = &item->next;
        item->background = scan_take(parser, "&");
        separated = item->background || (!sees_list_end(parser) && scan_take(parser, ";"));
        scan_blanks(parser);
    }
    return link;
}

Node *parse_list(Parser *parser)
{
    Node *list = parse_node(parser, NODE_LIST);
    Node **link = &list->body;
    do {
        scan_newlines(parser);
        link = parse_line(parser, link);
    } while (scan_peek(parser) == '\n');
    return list;
}

/* Bash runs each complete line before it parses the next, so those before an error are kept. */
Node *parse_whole(Parser *parser)
{
    Node *whole = parse_node(parser, NODE_LIST);
    Node **link = &whole->body;
    for (scan_newlines(parser); scan_peek(parser);) {
        Node *line = parse_node(parser, NODE_LIST);
        parse_line(parser, &line->body);
        if (scan_peek(parser) && scan_peek(parser) != '\n') {
            scan_unexpected(parser);
        }
        scan_newlines(parser);
        if (parser->status == SHELL_OK) {
            *link = line;
            link = &line->next;
        }
    }
    return whole;
}

static const char *describe_problem(const Parser *parser)
{
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < parser->problem_at; i++) {
        const bool continues_character = (parser->text[i] & 0xc0) == 0x80;
        line += parser->text[i] == '\n';
        column = parser->text[i] == '\n' ? 1 : column + !continues_character;
    }
    return str_format(parser->arena, "line %zu, column %zu: %s", line, column, parser->problem);
}

SyntaxTree syntax_parse(Arena *arena, const char *text, size_t length, size_t depth)
{
    Parser parser = {
        .arena = arena,
        .text = text,
        .length = length,
        .origin = {0, length},
        .depth = depth,
        .rereading_left = REREADING_ALLOWANCE + REREADING_PER_BYTE * length,
        .plain = true,
    };
    const Node *whole = parse_whole(&parser);
    return (SyntaxTree){
        .status = parser.status,
        .problem = parser.status == SHELL_OK ? NULL : describe_problem(&parser),
        .lines = parser.status == SHELL_TOO_LARGE ? NULL : whole->body,
        .plain = parser.plain && parser.status == SHELL_OK,
        .ambiguous = parser.ambiguous,
    };
}
