/* --help, made from the command table. */
#pragma once

#include "tui/cli/cli.h"

void help_overview(Arena *arena);

/* For a word that only starts commands, such as "session". False if it starts none. */
bool help_group(Arena *arena, const char *word);

void help_command(Arena *arena, const Command *command);

/* The parts that the manual page shares. */
const char *help_synopsis(Arena *arena, const Command *command);
Strings help_examples(Arena *arena, const Command *command);
