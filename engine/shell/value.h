/* What is known about a word or a variable's content. */
#pragma once

#include "engine/shell/shell.h"

typedef struct Value Value;
typedef VECTOR(Value) Values;

struct Value {
    ShellWord word;
    bool number;            /* an integer or nothing, so arithmetic on it runs no code */
    bool solid;             /* unknown, but free of blanks and glob characters */
    ShellIndexes sources;   /* the commands whose output is in it */
    const Value *assigned;  /* for a declaration's name=value: the value */
    const Values *elements; /* for an array whose elements are known */
};

/* Borrows `text`. */
Value value_literal(Arena *arena, const char *text);
Value value_unknown(void);
Value value_number(bool may_be_negative);
Value value_from_word(const ShellWord *word);

/* The text if it is certain, or NULL. */
const char *value_text(const Value *value);

/* True when `left` allows everything that `right` does. */
bool value_covers(const Value *left, const Value *right);

/* Allows everything that either does. The sources are those of `left`. */
Value value_either(const Value *left, const Value *right);

/* Any one of the values. */
Value value_any_of(const Values *values);
