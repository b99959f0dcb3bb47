/* [[ ]]. Its logic runs no command, so only its operands are kept, each with its use. */
#include "engine/shell/parser.h"

#include <string.h>

typedef struct {
    Parser *parser;
    Word **link;
} Condition;

static void parse_terms(Condition *condition);

static Word *parse_operand(Condition *condition, Dialect dialect)
{
    scan_blanks(condition->parser);
    if (scan_sees_keyword(condition->parser, "]]")) {
        scan_unexpected(condition->parser);
    }
    Word *operand = parse_word(condition->parser, dialect);
    *condition->link = operand;
    condition->link = &operand->next;
    return operand;
}

static bool is_unary(const char *text)
{
    return text && text[0] == '-' && text[1] && !text[2] &&
           strchr("abcdefghknoprstuvwxzGLNORS", text[1]);
}

static bool take_any_keyword(Parser *parser, const char *const *keywords)
{
    while (*keywords && !scan_take_keyword(parser, *keywords)) {
        keywords++;
    }
    return *keywords != NULL;
}

static void parse_comparison(Condition *condition)
{
    static const char *const NUMERIC[] = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge", NULL};
    static const char *const MATCHING[] = {"==", "=", "!=", NULL};
    static const char *const OF_FILES[] = {"-nt", "-ot", "-ef", NULL};
    Parser *parser = condition->parser;
    Word *left = parse_operand(condition, DIALECT_PLAIN);
    const char *text = syntax_bare_text(left);

    if (is_unary(text)) {
        Word *operand = parse_operand(condition, DIALECT_PLAIN);
        operand->use = text[1] == 'v' ? OPERAND_VARIABLE : OPERAND_TEXT;
    } else if (take_any_keyword(parser, NUMERIC)) {
        left->use = OPERAND_ARITHMETIC;
        parse_operand(condition, DIALECT_PLAIN)->use = OPERAND_ARITHMETIC;
    } else if (take_any_keyword(parser, MATCHING)) {
        parse_operand(condition, DIALECT_PATTERN);
    } else if (scan_take_keyword(parser, "=~")) {
        parse_operand(condition, DIALECT_REGEX);
    } else if (take_any_keyword(parser, OF_FILES) ||
               (!scan_sees_word(parser) && (scan_take(parser, "<") || scan_take(parser, ">")))) {
        parse_operand(condition, DIALECT_PLAIN);
    } else if (scan_peek(parser) == '\n') {
        scan_unexpected(parser);
    }
}

static void parse_term(Condition *condition)
{
    Parser *parser = condition->parser;
    do {
        scan_newlines(parser);
    } while (scan_take_keyword(parser, "!"));
    if (scan_take(parser, "(")) {
        scan_enter(parser);
        parse_terms(condition);
        scan_expect(parser, ")");
        scan_leave(parser);
    } else {
        parse_comparison(condition);
    }
    scan_newlines(parser);
}

static void parse_terms(Condition *condition)
{
    do {
        parse_term(condition);
    } while (scan_take(condition->parser, "&&") || scan_take(condition->parser, "||"));
}

void parse_condition(Parser *parser, Node *node)
{
    Condition condition = {parser, &node->words};
    parse_terms(&condition);
    scan_expect_keyword(parser, "]]");
}
