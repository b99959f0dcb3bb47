/* Writing to the terminal. A failed write to stdout is caught once, when main() flushes it. */
#pragma once

#include "engine/formats/json.h"

/* One line on stdout. The whole of it is escaped, so arguments may be hostile text. */
void print_line(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same on stderr, after "bailiff: ". */
void print_notice(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* One line of JSON on stdout. Takes over the value. */
void print_json(Arena *arena, json_t *value);

/* A command's output on stdout. Each line is set behind a bar, so that it cannot pose as ours. */
void print_command_output(Arena *arena, const Text *output);
