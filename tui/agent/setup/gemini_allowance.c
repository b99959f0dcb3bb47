#include "tui/agent/setup/gemini_allowance.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "tui/agent/hook/rewrite.h"
#include "tui/agent/setup/settings.h"

#include <unistd.h>

static const char HEADING[] = "# Written by `bailiff setup gemini`.";

const char *gemini_allowance_path(Arena *arena, const Host *host)
{
    const char *settings = settings_path(arena, host, &AGENTS[AGENT_GEMINI], NULL);
    return path_join(arena, path_parent(arena, settings), "policies/bailiff.toml");
}

static Text content_for(Arena *arena, const Host *host, const char *program)
{
    Text quoted = text_new(arena);
    for (const char *at = rewrite_allowed_start(arena, host, program); *at; at++) {
        text_add(&quoted, *at == '"' || *at == '\\' ? "\\" : "");
        text_add_char(&quoted, *at);
    }
    Text content = text_new(arena);
    text_addf(&content,
              "%s Bailiff's hook starts a line so\n"
              "# only when your other rules allow the command that it stands for.\n"
              "[[rule]]\n"
              "toolName = \"run_shell_command\"\n"
              "commandPrefix = \"%s\"\n"
              "decision = \"allow\"\n"
              "priority = 999\n"
              "modes = [\"default\", \"autoEdit\", \"yolo\"]\n",
              HEADING, text_string(&quoted));
    return content;
}

/* "" when it cannot be read. */
static const char *present_content(Arena *arena, const char *path)
{
    Text content = text_new(arena);
    Error unreadable;
    return file_read(path, DOC_MAX_BYTES, &content, &unreadable) ? text_string(&content) : "";
}

bool gemini_allowance_is_current(Arena *arena, const Host *host, const char *program)
{
    const Text wanted = content_for(arena, host, program);
    return str_equal(present_content(arena, gemini_allowance_path(arena, host)),
                     text_string(&wanted));
}

bool gemini_allowance_write(Arena *arena, const Host *host, const char *program, Error *error)
{
    const char *path = gemini_allowance_path(arena, host);
    if (file_exists(path) && !str_starts_with(present_content(arena, path), HEADING)) {
        return error_set(error, "%s is not Bailiff's; give it another name", path);
    }
    const Text content = content_for(arena, host, program);
    return gemini_allowance_is_current(arena, host, program) ||
           (directory_make(arena, path_parent(arena, path), error) &&
            file_replace(arena, path, &content, error));
}

bool gemini_allowance_remove(Arena *arena, const Host *host, Error *error)
{
    const char *path = gemini_allowance_path(arena, host);
    if (!str_starts_with(present_content(arena, path), HEADING)) {
        return true;
    }
    if (!tree_remove(path, error)) {
        return false;
    }
    (void)rmdir(path_parent(arena, path)); /* it stays if the owner has policies too */
    return true;
}
