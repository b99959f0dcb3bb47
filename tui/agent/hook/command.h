/* An agent asks for more access by writing `bailiff run --net HOST -c LINE` as its command. That
 * becomes the request itself, since a Bailiff inside the sandbox could grant nothing. */
#pragma once

#include "engine/pipeline/request.h"

/* Sets the request's command to `line`, less any `bailiff run`, whose flags go into the request.
 * Returns why the line is refused, in words for the model, or NULL. When the whole line is a
 * subcommand that an agent may call, `subcommand` gets its name and arguments. Any other use of
 * Bailiff stays in the line, where the engine blocks it. */
const char *hook_command_read(Arena *arena, const Host *host, const char *line, Request *request,
                              Strings *subcommand);
