/* The syntax tree of a bash text. Siblings are linked through `next`, so only real nesting makes
 * the tree deep. It lives in the arena. */
#pragma once

#include "engine/shell/shell.h"

typedef struct Word Word;
typedef struct Node Node;

typedef enum {
    PIECE_TEXT,
    PIECE_PARAMETER,  /* $x  ${...} */
    PIECE_ARITHMETIC, /* $(( ))  $[ ] */
    PIECE_COMMAND,    /* $( )  ` ` */
    PIECE_READ_PIPE,  /* <( ) */
    PIECE_WRITE_PIPE, /* >( ) */
    PIECE_UNCERTAIN,  /* text that is not followed further, around the expansions in `inner` */
    PIECE_UNREADABLE, /* text that bash parses only when it expands it, and that did not parse */
} PieceKind;

typedef struct {
    const char *name; /* empty in a bad substitution */
    char prefix;      /* '#', '!' or 0 */
    bool braced;
    const Word *subscript; /* or NULL */
    char operation[3];     /* such as ":-" or "##"; empty for none */
} Parameter;

typedef struct Piece {
    PieceKind kind;
    bool quoted;
    const char *text; /* PIECE_TEXT: without its quotes. Otherwise as written, and unterminated */
    size_t length;
    const Parameter *parameter;
    const Word *inner; /* an expression, or a parameter's operand */
    const Node *body;
    struct Piece *next;
} Piece;

typedef struct {
    const char *name;      /* NULL for [subscript]=value inside an array */
    const Word *subscript; /* or NULL */
    bool appends;
    const Word *value;    /* NULL for an array */
    const Word *elements; /* of an array */
} Assignment;

/* What [[ ]] does with an operand. */
typedef enum { OPERAND_TEXT, OPERAND_ARITHMETIC, OPERAND_VARIABLE } OperandUse;

struct Word {
    Piece *pieces;
    const Assignment *assignment; /* in place of the pieces */
    OperandUse use;
    Span span;
    Word *next;
};

typedef struct Redirection {
    RedirectKind kind;
    int descriptor;
    const char *variable; /* of {name}> */
    bool here_string;
    const Word *target;
    struct Redirection *next;
} Redirection;

typedef enum {
    NODE_SIMPLE,     /* assignments, words */
    NODE_LIST,       /* body: the items. Also a { group } */
    NODE_CHAIN,      /* body: pipelines joined by && and || */
    NODE_PIPELINE,   /* body: the stages */
    NODE_SUBSHELL,   /* body */
    NODE_IF,         /* body: clauses */
    NODE_CASE,       /* words: the subject; body: clauses */
    NODE_CLAUSE,     /* condition (none for else) or words (patterns), and body */
    NODE_WHILE,      /* condition, body */
    NODE_FOR,        /* name, words, body */
    NODE_SELECT,     /* name, words, body */
    NODE_COUNT,      /* for (( )). words: the three expressions; body */
    NODE_FUNCTION,   /* name (NULL if bash would refuse it), body */
    NODE_COPROCESS,  /* name, body */
    NODE_TEST,       /* [[ ]]. words: the operands */
    NODE_ARITHMETIC, /* (( )). words: the expression */
} NodeKind;

struct Node {
    NodeKind kind;
    bool negated;       /* ! pipeline, and until */
    bool after_failure; /* it follows || */
    bool background;
    bool falls_through;   /* a clause that ends in ;& or ;;& */
    bool over_parameters; /* for or select without `in` */
    const char *name;
    Word *assignments;
    Word *words;
    Redirection *redirections;
    Node *condition;
    Node *body;
    Span span;
    Node *next;
};

typedef struct {
    ShellStatus status;
    const char *problem;
    const Node *lines; /* one list for each complete line before any error */
    bool plain;
    bool ambiguous; /* it has a redirection that bash could read in another way */
} SyntaxTree;

/* `depth` is the nesting that enclosing shells have used. */
SyntaxTree syntax_parse(Arena *arena, const char *text, size_t length, size_t depth);

/* The text of a word that has no quotes or expansions, or NULL. */
const char *syntax_bare_text(const Word *word);

/* The length of the variable name that `text` starts with, or 0. */
size_t syntax_name_length(const char *text);

static inline bool syntax_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool syntax_in_name(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           character == '_' || syntax_is_digit(character);
}
