/* Shared by the files of the recursive-descent parser.
 *
 * What a character means in bash depends on where it stands, so there is no token stream: each
 * rule looks at the text itself. The first failure is kept and moves the scanner to the end, so
 * every rule unwinds by itself, and none returns NULL for it. */
#pragma once

#include "engine/base/text.h"
#include "engine/shell/tree.h"

typedef struct {
    Redirection *redirection;
    const char *delimiter;
    bool quoted;
    bool strips_tabs;
} HereDocument;

typedef VECTOR(HereDocument) HereDocuments;

typedef struct {
    Arena *arena;
    const char *text; /* terminated */
    size_t length;
    size_t at;
    Span origin; /* where `text` lies in the whole */
    size_t depth;
    size_t rereading_left; /* bytes that may still be parsed a second time */
    HereDocuments pending; /* their bodies start after the next newline */
    bool in_substitution;
    bool plain;
    bool ambiguous;
    ShellStatus status;
    const char *problem;
    size_t problem_at;
} Parser;

/* scanner.c. All of these see through backslash-newline. The end reads as '\0'. */
char scan_peek(Parser *parser);
char scan_peek_second(Parser *parser);
bool scan_sees(Parser *parser, const char *symbol);
bool scan_take(Parser *parser, const char *symbol);
bool scan_ends_word(char character);
bool scan_sees_word(Parser *parser); /* any word at all */
bool scan_sees_keyword(Parser *parser, const char *keyword);
const char *scan_name(Parser *parser); /* takes letters, digits and _; may be empty */
void scan_blanks(Parser *parser);      /* and a comment */
void scan_newlines(Parser *parser);    /* and blanks, and here-document bodies */
Span scan_span(const Parser *parser, size_t start);

/* These skip blanks first. */
bool scan_take_keyword(Parser *parser, const char *keyword);
void scan_expect_keyword(Parser *parser, const char *keyword);
void scan_expect(Parser *parser, const char *symbol);

void scan_fail(Parser *parser, size_t at, const char *problem);
void scan_unexpected(Parser *parser);
void scan_unclosed(Parser *parser, size_t at, const char *opener);

/* Around anything that nests. Too deep a level fails. */
void scan_enter(Parser *parser);
void scan_leave(Parser *parser);

/* Accounts for text that is parsed twice. Fails once that would no longer be linear. */
void scan_reread(Parser *parser, size_t length);

/* A parser for text that bash parses only when it expands it, which lies at `start` in the outer
 * one. scan_finish_inner() is false if it did not parse, which is no error of the outer text. */
Parser scan_start_inner(Parser *outer, const char *text, size_t length, size_t start);
bool scan_finish_inner(Parser *outer, const Parser *inner);

/* parse_word.c */
typedef struct {
    Word *word;
    Piece *last;
    size_t start;
} WordDraft;

typedef enum {
    QUOTING_NONE,
    QUOTING_DOUBLE,
    QUOTING_DOCUMENT,
    QUOTING_WEAK, /* arithmetic and "${x:-...}", where single quotes pair up but protect nothing */
} Quoting;

typedef enum { DIALECT_PLAIN, DIALECT_PATTERN, DIALECT_REGEX } Dialect;

WordDraft draft_start(Parser *parser);
Piece *draft_add(Parser *parser, WordDraft *draft, Piece piece);
void draft_add_text(Parser *parser, WordDraft *draft, const char *text, size_t length, bool quoted);
Word *draft_finish(Parser *parser, WordDraft *draft) NEVER_NULL;

Word *parse_word(Parser *parser, Dialect dialect); /* fails if there is none */
void parse_word_rest(Parser *parser, WordDraft *draft, Dialect dialect);
void parse_single_quotes(Parser *parser, WordDraft *draft, Quoting quoting);
void parse_double_quotes(Parser *parser, WordDraft *draft);
Word *parse_document_text(Parser *parser);

/* Up to and including the `closer` that pairs with an opener just taken. */
Word *parse_enclosed(Parser *parser, char closer, Quoting quoting);

/* One of the three expressions of for (( )), with the `closer` that ends it. */
Word *parse_loop_expression(Parser *parser, char closer);

/* parse_expansion.c. Each starts at the first character of its construct. */
void parse_dollar(Parser *parser, WordDraft *draft, Quoting quoting);
void parse_backticks(Parser *parser, WordDraft *draft, Quoting quoting);
void parse_process_substitution(Parser *parser, WordDraft *draft);

/* parse_escapes.c: $'...', from its opening quote. */
void parse_escaped_quotes(Parser *parser, WordDraft *draft, Quoting quoting);

/* parse_redirection.c */
Redirection *parse_redirection(Parser *parser); /* NULL if none starts here */
void parse_here_documents(Parser *parser);      /* just after a newline */

/* parse_simple.c: also name() { ...; } */
Node *parse_simple(Parser *parser);

/* parse_list.c */
Node *parse_node(Parser *parser, NodeKind kind);
Node *parse_command(Parser *parser);
Node *parse_list(Parser *parser); /* may be empty */
Node *parse_whole(Parser *parser);

/* parse_compound.c */
Node *parse_compound(Parser *parser); /* with its redirections; NULL if none starts here */
Node *parse_function_body(Parser *parser, const Word *name);
Node *parse_function(Parser *parser);  /* after `function` */
Node *parse_coprocess(Parser *parser); /* after `coproc` */

/* parse_condition.c: after [[ */
void parse_condition(Parser *parser, Node *node);
