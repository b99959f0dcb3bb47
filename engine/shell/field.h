/* Builds the words that one word of the text expands to, from left to right. */
#pragma once

#include "engine/shell/resolver.h"

typedef enum {
    FIELD_WORDS,      /* splits at blanks, and globs */
    FIELD_TEXT,       /* one word as it is */
    FIELD_ASSIGNED,   /* the same, with ~ also after each colon */
    FIELD_PATTERN,    /* one word whose unquoted glob characters count */
    FIELD_ARITHMETIC, /* one literal, in which the marks below stand for what is unknown */
} FieldMode;

enum { MARK_NUMBER = 1, MARK_UNKNOWN = 2 };

/* The word that is being built. */
typedef struct {
    Text text;
    Text pattern;
    size_t parts;
    Value first; /* a word of this one part keeps what is known about it */
    size_t known_length;
    size_t glob_at;    /* in the text: the first unquoted glob character */
    size_t bracket_at; /* in the pattern, while `in_bracket` */
    ShellIndexes sources;
    bool started;
    bool unknown;
    bool globs;
    bool in_bracket;
    bool open_ended; /* the pattern ends in a * that stands for all the rest */
    bool loose;      /* could hold blanks or glob characters */
    bool may_split;
} FieldDraft;

typedef struct {
    Resolver *resolver;
    FieldMode mode;
    Span span;
    Values *words; /* for FIELD_WORDS */
    FieldDraft draft;
} Field;

Field field_new(Resolver *resolver, FieldMode mode, Span span, Values *words);
void field_add_text(Field *field, const char *text, size_t length, bool quoted);

/* The result of `piece`, whose spelling stands in for what is unknown. */
void field_add_value(Field *field, const Value *value, const Piece *piece);

/* For FIELD_WORDS: ends the current word, if there is one. */
void field_break(Field *field);

/* The current word. The next starts empty. */
Value field_take(Field *field);

/* expand.c */
Value expand_whole(Resolver *resolver, const Word *word, FieldMode mode);

/* parameter.c */
void parameter_expand(Field *field, const Piece *piece);
