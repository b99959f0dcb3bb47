/* Every subcommand. */
#pragma once

#include "tui/cli/cli.h"

extern const Command DOCTOR_COMMAND;

/* In the order of the help. Ends with NULL. */
extern const Command *const COMMANDS[];
