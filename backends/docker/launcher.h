/* The container's first process: a script for the image's /bin/sh that starts the command. */
#pragma once

#include "engine/sandbox/backend.h"

/* True for the argv that runs a line, for which the launcher finds the image's own shell. */
bool launcher_is_line(Arena *arena, const Strings *argv);

/* Appends the options of `create` that the launcher needs, the image and the command. */
void launcher_add_arguments(Arena *arena, const char *image, const Strings *argv,
                            Strings *arguments);

/* NAME=value for the environment of `create`. It carries all of the command's variables, so that
 * no value is in an argv and none steers the client. The names must be a shell's. */
const char *launcher_variable(Arena *arena, const Strings *environment);
