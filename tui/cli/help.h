/* --help, made from the command table. */
#pragma once

#include "tui/cli/cli.h"

void help_overview(Arena *arena);
void help_command(Arena *arena, const Command *command);
