#include "tui/agent/agents.h"

#include "engine/base/text.h"

/* Cursor documents no default timeout, so its deadline is a cautious guess. */
const Agent AGENTS[AGENT_COUNT] = {
    {AGENT_CLAUDE, "claude", "Claude Code", "PreToolUse",
     "Bash|Monitor|Read|Write|Edit|MultiEdit|NotebookEdit|Grep|Glob|Artifact|SendUserFile|"
     "SendUserMessage|SendFile|Projects|LSP",
     600, true},
    {AGENT_CODEX, "codex", "Codex CLI", "PreToolUse", "Bash|apply_patch|view_image", 600, false},
    {AGENT_GEMINI, "gemini", "Gemini CLI", "BeforeTool",
     "^(run_shell_command|read_file|read_many_files|write_file|replace|grep_search|"
     "search_file_content|glob|list_directory)$",
     60, false},
    {AGENT_CURSOR, "cursor", "Cursor", "preToolUse", "Shell|Read|Write|Delete|Grep", 30, true},
};

const Agent *agent_find(const char *name)
{
    for (size_t i = 0; i < AGENT_COUNT; i++) {
        if (str_equal(AGENTS[i].name, name)) {
            return &AGENTS[i];
        }
    }
    return NULL;
}
