/* What wsl.exe itself prints: its lists and its errors. Never for a command's output. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

/* The lines that are not blank, trimmed, in the arena. WSL before 0.64 ignores WSL_UTF8 and prints
 * UTF-16LE with no byte order mark, so both are read. */
Strings wsl_message_lines(Arena *arena, const Text *printed);
