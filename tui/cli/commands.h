/* Every subcommand. */
#pragma once

#include "tui/cli/cli.h"

extern const Command CONSOLE_COMMAND;
extern const Command DEMO_COMMAND;
extern const Command RUN_COMMAND;
extern const Command CHECK_COMMAND;
extern const Command PREVIEW_COMMAND;
extern const Command CODE_COMMAND;
extern const Command FILE_READ_COMMAND;
extern const Command FILE_WRITE_COMMAND;
extern const Command FILE_LIST_COMMAND;
extern const Command PS_COMMAND;
extern const Command STOP_COMMAND;
extern const Command GC_COMMAND;
extern const Command PENDING_COMMAND;
extern const Command APPROVE_COMMAND;
extern const Command DENY_COMMAND;
extern const Command APPLY_COMMAND;
extern const Command UNDO_COMMAND;
extern const Command GRANTS_COMMAND;
extern const Command GRANTS_REVOKE_COMMAND;
extern const Command SESSION_END_COMMAND;
extern const Command EVAL_COMMAND;
extern const Command RULES_LIST_COMMAND;
extern const Command RULES_ADD_COMMAND;
extern const Command RULES_IMPORT_COMMAND;
extern const Command TOOL_ADD_COMMAND;
extern const Command TOOL_LIST_COMMAND;
extern const Command TOOL_SHOW_COMMAND;
extern const Command TOOL_APPROVE_COMMAND;
extern const Command TOOL_REVOKE_COMMAND;
extern const Command TOOL_RUN_COMMAND;
extern const Command TOOL_LEARN_COMMAND;
extern const Command AUDIT_COMMAND;
extern const Command AUDIT_SHOW_COMMAND;
extern const Command AUDIT_VERIFY_COMMAND;
extern const Command AUDIT_HEAD_COMMAND;
extern const Command AUDIT_EXPORT_COMMAND;
extern const Command AUDIT_PRUNE_COMMAND;
extern const Command HOOK_COMMAND;
extern const Command SETUP_COMMAND;
extern const Command MCP_COMMAND;
extern const Command BACKEND_LIST_COMMAND;
extern const Command BACKEND_STATUS_COMMAND;
extern const Command BACKEND_SETUP_COMMAND;
extern const Command BACKEND_RESET_COMMAND;
extern const Command BACKEND_PRUNE_COMMAND;
extern const Command BACKEND_PROFILE_COMMAND;
extern const Command DOCTOR_COMMAND;

/* In the order of the help. Ends with NULL. */
extern const Command *const COMMANDS[];
