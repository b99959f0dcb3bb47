/* Gemini CLI tests its policies on the rewritten line, whatever the hook answers. This policy file
 * allows the lines that the hook writes for commands which Gemini CLI's own rules allow. */
#pragma once

#include "engine/config/host.h"

const char *gemini_allowance_path(Arena *arena, const Host *host);
bool gemini_allowance_is_current(Arena *arena, const Host *host, const char *program);

/* Neither touches a file of that name that Bailiff did not write. */
bool gemini_allowance_write(Arena *arena, const Host *host, const char *program, Error *error)
    MUST_CHECK;
bool gemini_allowance_remove(Arena *arena, const Host *host, Error *error) MUST_CHECK;
