/* Compound commands, functions and coprocesses. */
#include "engine/shell/parser.h"

static Node *parse_filled_list(Parser *parser)
{
    Node *list = parse_list(parser);
    if (!list->body) {
        scan_unexpected(parser);
    }
    return list;
}

static Node *parse_list_until(Parser *parser, const char *keyword)
{
    Node *list = parse_filled_list(parser);
    scan_expect_keyword(parser, keyword);
    return list;
}

static void parse_group(Parser *parser, Node *node)
{
    node->body = parse_list_until(parser, "}")->body;
}

static void parse_if(Parser *parser, Node *node)
{
    Node **link = &node->body;
    do {
        Node *clause = parse_node(parser, NODE_CLAUSE);
        clause->condition = parse_list_until(parser, "then");
        clause->body = parse_filled_list(parser);
        *link = clause;
        link = &clause->next;
    } while (scan_take_keyword(parser, "elif"));
    if (scan_take_keyword(parser, "else")) {
        *link = parse_node(parser, NODE_CLAUSE);
        (*link)->body = parse_filled_list(parser);
    }
    scan_expect_keyword(parser, "fi");
}

static void parse_while(Parser *parser, Node *node)
{
    node->condition = parse_list_until(parser, "do");
    node->body = parse_list_until(parser, "done");
}

static void parse_until(Parser *parser, Node *node)
{
    node->negated = true;
    parse_while(parser, node);
}

static void parse_loop_body(Parser *parser, Node *node)
{
    scan_blanks(parser);
    scan_take(parser, ";");
    scan_newlines(parser);
    if (scan_take_keyword(parser, "{")) {
        node->body = parse_list_until(parser, "}");
        return;
    }
    scan_expect_keyword(parser, "do");
    node->body = parse_list_until(parser, "done");
}

static void parse_loop_over_words(Parser *parser, Node *node)
{
    parser->plain = false;
    node->name = syntax_bare_text(parse_word(parser, DIALECT_PLAIN));
    scan_newlines(parser);
    node->over_parameters = !scan_take_keyword(parser, "in");
    Word **link = &node->words;
    for (scan_blanks(parser); !node->over_parameters && scan_sees_word(parser);
         scan_blanks(parser)) {
        *link = parse_word(parser, DIALECT_PLAIN);
        link = &(*link)->next;
    }
    parse_loop_body(parser, node);
}

static void parse_for(Parser *parser, Node *node)
{
    scan_blanks(parser);
    if (!scan_take(parser, "((")) {
        parse_loop_over_words(parser, node);
        return;
    }
    parser->plain = false;
    node->kind = NODE_COUNT;
    node->words = parse_loop_expression(parser, ';');
    node->words->next = parse_loop_expression(parser, ';');
    node->words->next->next = parse_loop_expression(parser, ')');
    scan_expect(parser, ")");
    parse_loop_body(parser, node);
}

static Node *parse_case_clause(Parser *parser)
{
    Node *clause = parse_node(parser, NODE_CLAUSE);
    Word **link = &clause->words;
    scan_take(parser, "(");
    do {
        *link = parse_word(parser, DIALECT_PLAIN);
        link = &(*link)->next;
        scan_blanks(parser);
    } while (scan_take(parser, "|"));
    scan_expect(parser, ")");
    clause->body = parse_list(parser);
    return clause;
}

static void parse_case(Parser *parser, Node *node)
{
    node->words = parse_word(parser, DIALECT_PLAIN);
    scan_newlines(parser);
    scan_expect_keyword(parser, "in");
    Node **link = &node->body;
    for (scan_newlines(parser); scan_peek(parser) && !scan_sees_keyword(parser, "esac");
         scan_newlines(parser)) {
        Node *clause = parse_case_clause(parser);
        *link = clause;
        link = &clause->next;
        clause->falls_through = scan_take(parser, ";;&") || scan_take(parser, ";&");
        if (!clause->falls_through && !scan_take(parser, ";;")) {
            break;
        }
    }
    scan_expect_keyword(parser, "esac");
}

/* After one parenthesis. A second starts arithmetic only if the two close together. */
static void parse_parenthesised(Parser *parser, Node *node)
{
    const size_t start = parser->at;
    if (scan_take(parser, "(")) {
        const size_t pending = parser->pending.count;
        Word *expression = parse_enclosed(parser, ')', QUOTING_WEAK);
        if (scan_take(parser, ")")) {
            parser->plain = false;
            node->kind = NODE_ARITHMETIC;
            node->words = expression;
            return;
        }
        scan_reread(parser, parser->at - start);
        if (parser->status == SHELL_OK) {
            parser->at = start;
            parser->pending.count = pending;
        }
    }
    node->body = parse_filled_list(parser);
    scan_expect(parser, ")");
}

typedef struct {
    const char *opener;
    NodeKind kind;
    void (*parse)(Parser *parser, Node *node);
} Compound;

static const Compound *find_compound(Parser *parser)
{
    static const Compound SUBSHELL = {"(", NODE_SUBSHELL, parse_parenthesised};
    static const Compound KEYWORDS[] = {
        {"{", NODE_LIST, parse_group},      {"if", NODE_IF, parse_if},
        {"while", NODE_WHILE, parse_while}, {"until", NODE_WHILE, parse_until},
        {"for", NODE_FOR, parse_for},       {"select", NODE_SELECT, parse_loop_over_words},
        {"case", NODE_CASE, parse_case},    {"[[", NODE_TEST, parse_condition},
    };
    scan_blanks(parser);
    const char next = scan_peek(parser);
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++) {
        if (next == KEYWORDS[i].opener[0] && scan_sees_keyword(parser, KEYWORDS[i].opener)) {
            return &KEYWORDS[i];
        }
    }
    return next == '(' ? &SUBSHELL : NULL;
}

Node *parse_compound(Parser *parser)
{
    const Compound *compound = find_compound(parser);
    if (!compound) {
        return NULL;
    }
    const size_t start = parser->at;
    Node *node = parse_node(parser, compound->kind);
    scan_take(parser, compound->opener);
    scan_enter(parser);
    compound->parse(parser, node);
    scan_leave(parser);
    for (Redirection **link = &node->redirections;; link = &(*link)->next) {
        node->span = scan_span(parser, start);
        scan_blanks(parser);
        *link = parse_redirection(parser);
        if (!*link) {
            break;
        }
    }
    if (node->redirections && scan_sees_word(parser)) {
        scan_unexpected(parser); /* not even a keyword may follow a redirection */
    }
    return node;
}

Node *parse_function_body(Parser *parser, const Word *name)
{
    Node *node = parse_node(parser, NODE_FUNCTION);
    parser->plain = false;
    node->name = syntax_bare_text(name);
    scan_newlines(parser);
    node->body = parse_compound(parser);
    if (!node->body) {
        scan_unexpected(parser);
        return node;
    }
    node->span = (Span){name->span.start, node->body->span.end};
    return node;
}

Node *parse_function(Parser *parser)
{
    const Word *name = parse_word(parser, DIALECT_PLAIN);
    scan_blanks(parser);
    const size_t start = parser->at;
    if (scan_take(parser, "(")) {
        scan_blanks(parser);
        if (!scan_take(parser, ")")) {
            parser->at = start; /* the body is a subshell */
        }
    }
    return parse_function_body(parser, name);
}

Node *parse_coprocess(Parser *parser)
{
    Node *node = parse_node(parser, NODE_COPROCESS);
    parser->plain = false;
    node->name = "COPROC";
    if (!find_compound(parser)) {
        /* The first word is a name only if a compound command follows it. */
        const size_t start = parser->at;
        const char *name = scan_name(parser);
        if (!scan_sees_word(parser) && find_compound(parser)) {
            node->name = name;
        } else {
            parser->at = start;
        }
    }
    if (scan_sees_keyword(parser, "coproc") || scan_sees_keyword(parser, "function")) {
        scan_unexpected(parser);
    }
    node->body = parse_command(parser);
    return node;
}
