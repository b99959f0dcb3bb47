/* The line that an agent's shell runs in place of the agent's own command. */
#pragma once

#include "engine/pipeline/request.h"

typedef enum {
    REWRITE_PLAIN,
    REWRITE_KEEPING_DIRECTORY, /* the shell is left in the directory where the command ended */
    REWRITE_DETACHING,         /* the line ends once the command is under way */
} RewriteKind;

/* A line for bash or zsh that runs `command` under `ticket` with this very program and this very
 * store, and ends with the command's status. NULL, with the error, on failure. */
const char *rewrite_line(Arena *arena, const Host *host, const CommandText *command,
                         const char *ticket, RewriteKind kind, Error *error) MUST_CHECK;

/* A line that runs one of Bailiff's subcommands, with this very program and these very settings,
 * as the agent of `session`. `words` are its name and its arguments. NULL on failure. */
const char *rewrite_subcommand(Arena *arena, const Host *host, const Strings *words,
                               const char *session, Error *error) MUST_CHECK;
