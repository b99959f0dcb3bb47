#include "tui/cli/commands.h"

/* clang-format off */
const Command *const COMMANDS[] = {
    &CONSOLE_COMMAND,
    &DEMO_COMMAND,
    &RUN_COMMAND,
    &CHECK_COMMAND,
    &PENDING_COMMAND,
    &APPROVE_COMMAND,
    &DENY_COMMAND,
    &GRANTS_COMMAND,
    &GRANTS_REVOKE_COMMAND,
    &SESSION_END_COMMAND,
    &DOCTOR_COMMAND,
    NULL,
};
/* clang-format on */
