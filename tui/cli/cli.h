/* What a subcommand is, and what it is given. Each has a file here and a row in commands.c. */
#pragma once

#include "engine/pipeline/engine.h"

typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    /* Commands that pass on a child's status use these instead. */
    STATUS_TIMED_OUT = 124,
    STATUS_RUN_FAILED = 125,
    STATUS_REFUSED = 126,
} ExitStatus;

typedef struct {
    const char *name;  /* "--limit", or "-c" */
    const char *value; /* its placeholder in the help, such as "N"; NULL for a switch */
    const char *help;
    bool repeats;
} Option;

typedef struct {
    const Option *option;
    const char *value;
} GivenOption;

extern const Option JSON_ONLY_OPTIONS[];
extern const Option HELP_OPTION; /* every command takes it */

typedef struct Command Command;

/* The parsed command line. The engine is open and its config is loaded. */
typedef struct {
    Arena *arena;
    Engine *engine;
    const Command *command;
    VECTOR(GivenOption) options;
    Strings operands;
    Error error; /* for cli_fail() */
} Cli;

struct Command {
    const char *name;     /* "audit", or "audit show" */
    const char *operands; /* for the help, such as "ID" */
    const char *summary;
    const Option *options; /* ends with a zeroed one; may be NULL */
    size_t least_operands;
    size_t most_operands;
    bool takes_argv;           /* its first operand ends the options */
    bool runs_child;           /* its own failures exit 125 */
    bool tolerates_bad_config; /* it reports a broken config itself; `engine` is then NULL, and
                                  `error` says why */
    bool
        starts_bare; /* `operands` is all its arguments, unparsed, and it opens the engine itself */
    const char *examples; /* one a line */
    int (*run)(Cli *cli); /* returns the exit status */
};

/* Fills in the options and operands from what follows the command's name. */
bool cli_parse(Cli *cli, const Strings *arguments) MUST_CHECK;

bool cli_has(const Cli *cli, const char *option);
const char *cli_value(const Cli *cli, const char *option); /* NULL when not given */
Strings cli_values(const Cli *cli, const char *option);

/* Each leaves the output alone when the option is absent, and sets cli->error when it is wrong. */
bool cli_number(Cli *cli, const char *option, int64_t *number) MUST_CHECK;
bool cli_duration_ms(Cli *cli, const char *option, int64_t *milliseconds) MUST_CHECK;
bool cli_choice(Cli *cli, const char *option, const char *const *choices, int *index) MUST_CHECK;

/* Sets cli->error for a wrong value, and returns false. */
bool cli_reject(Cli *cli, const char *option, const char *expected, const char *found);

/* The first operand as an id, with or without a leading #. */
bool cli_id(Cli *cli, int64_t *id) MUST_CHECK;

/* Each prints cli->error as one escaped line on stderr, and returns this command's exit status for
 * a failure, or for wrong usage. */
int cli_fail(Cli *cli);
int cli_fail_usage(Cli *cli);
