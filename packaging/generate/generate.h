/* The build-time tool that turns the command table into the manual page and the completions. */
#pragma once

#include "tui/cli/cli.h"

/* What can stand in the place of an option's value, or of an operand. */
typedef enum { VALUE_TEXT, VALUE_CHOICE, VALUE_FILE, VALUE_DIRECTORY, VALUE_PROGRAM } ValueKind;

typedef struct {
    ValueKind kind;
    const char *choices; /* separated by spaces; "" for the other kinds */
} Value;

Value value_of_option(Arena *arena, const Option *option);
Value value_of_first_operand(Arena *arena, const Command *command);

/* Somewhere to be on the command line: the start, a group such as "tool", or a command. */
typedef struct Topic Topic;
struct Topic {
    const char *name; /* "audit show"; "" for the start */
    const char *word; /* "show" */
    const char *summary;
    VECTOR(const Option *) options; /* with --help */
    Value operand;
    bool takes_argv;
    VECTOR(Topic *) children;
};

typedef VECTOR(Topic *) Topics;

/* The start, then every other topic, each after its parent. */
Topics topics_list(Arena *arena);

/* Each appends the generated part of its template in packaging/templates. */
void write_manual(Text *out);
void write_bash(Text *out);
void write_zsh(Text *out);
void write_fish(Text *out);

/* `string` with a backslash before each character that is in `special`. */
const char *with_backslashes(Arena *arena, const char *string, const char *special);
