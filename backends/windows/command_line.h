/* From what was judged to what Windows is given. Whatever would change on the way is refused. */
#pragma once

#include "engine/config/host.h"

/* The words of a bash line that is one command with literal words. There is no bash on the other
 * side, and another shell would not run what was judged. */
bool windows_words(Arena *arena, const Host *host, const char *line, Strings *words, Error *error)
    MUST_CHECK;

/* The one string from which CommandLineToArgvW and the C runtime recover `words`, or NULL. */
const char *windows_command_line(Arena *arena, const Strings *words, Error *error);
