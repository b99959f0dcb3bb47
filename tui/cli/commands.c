#include "tui/cli/commands.h"

/* clang-format off */
const Command *const COMMANDS[] = {
    NULL,
};
/* clang-format on */
