/* The line that an agent's shell runs in place of the agent's own command. */
#pragma once

#include "engine/pipeline/request.h"

typedef enum {
    REWRITE_PLAIN,
    REWRITE_KEEPING_DIRECTORY, /* the shell is left in the directory where the command ended */
    REWRITE_DETACHING,         /* the line ends once the command is under way */
} RewriteKind;

/* How a line starts when the agent's own rules allow its command. An agent that tests its rules on
 * the rewritten line is given one that allows this start. */
const char *rewrite_allowed_start(Arena *arena, const Host *host, const char *program);

/* A line for bash or zsh that runs `command` under `ticket` with this very program and this very
 * store, and ends with the command's status. NULL, with the error, on failure. */
const char *rewrite_line(Arena *arena, const Host *host, const CommandText *command,
                         const char *ticket, RewriteKind kind, bool agent_allows, Error *error)
    MUST_CHECK;

/* A line that runs one of Bailiff's subcommands, with this very program and these very settings,
 * as the agent of `session`. `words` are its name and its arguments. NULL on failure. */
const char *rewrite_subcommand(Arena *arena, const Host *host, const Strings *words,
                               const char *session, Error *error) MUST_CHECK;
