/* Sorts a program's arguments into flags and operands, as its entry describes them. */
#pragma once

#include "engine/risk/call.h"

typedef struct {
    const char *name; /* in full, as the entry has it */
    const Flag *flag;
    ShellWords values;
    bool is_off; /* a switch, given as --name=false */
    size_t next; /* the position of the first word after it and its values */
} GivenFlag;

typedef struct {
    VECTOR(GivenFlag) flags;
    ShellWords operands;
    ShellIndexes positions; /* of the operands */
    const char *doubt;      /* a flag that the entry lacks, or a word that could be any flag */
} Options;

/* `inherited` is the entry of an enclosing command whose flags count too, or NULL. With
 * subcommands, or operands that form a command, the flags end at the first operand. */
Options options_read(Call *call, const Entry *entry, const Entry *inherited, Words arguments);

bool options_have_any(const Options *options, const Strings *names);

/* Whether one of these is switched off again, as in --dry-run --dry-run=false. */
bool options_undo_any(const Options *options, const Strings *names);
