#include "tui/agent/setup/open_routes.h"

#include "engine/base/path.h"
#include "tui/agent/setup/settings.h"

static const char *const SKIPPING_VARIABLES[] = {"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"};

static bool is_on(const char *value)
{
    return value && *value && !str_equal(value, "0") && !str_equal(value, "false");
}

static void examine_claude_file(Arena *arena, const char *path, Strings *routes)
{
    Settings settings;
    Error reported_elsewhere;
    if (!settings_read(arena, &AGENTS[AGENT_CLAUDE], path, &settings, &reported_elsewhere)) {
        return;
    }
    const JsonSpan *root = settings.source.root;
    if (str_equal(span_text(root, "disableSkillShellExecution"), "false")) {
        strings_push(arena, routes,
                     str_format(arena,
                                "Set \"disableSkillShellExecution\" to true in %s: the shell lines "
                                "of skills and slash commands run outside the sandbox.",
                                path));
    }
    if (settings_disabled_by(&settings) && !settings_programs(&settings, NULL).count) {
        strings_push(arena, routes,
                     str_format(arena, "Take \"%s\" out of %s: it switches every hook off.",
                                settings_disabled_by(&settings), path));
    }
    for (size_t i = 0; i < COUNT_OF(SKIPPING_VARIABLES); i++) {
        if (is_on(span_text(span_member(root, "env"), SKIPPING_VARIABLES[i]))) {
            strings_push(arena, routes,
                         str_format(arena, "Take %s out of %s: it skips every hook.",
                                    SKIPPING_VARIABLES[i], path));
        }
    }
}

static Strings claude_routes(Arena *arena, const Host *host, const Workspace *workspace)
{
    const Agent *agent = &AGENTS[AGENT_CLAUDE];
    Strings routes =
        STRINGS(arena, "Do not start Claude Code with --bare or --safe-mode, or with a "
                       "--setting-sources that leaves the hook's file out: each skips the hook.");
    for (size_t i = 0; i < COUNT_OF(SKIPPING_VARIABLES); i++) {
        if (is_on(environment_get(&host->environment, SKIPPING_VARIABLES[i]))) {
            strings_push(
                arena, &routes,
                str_format(arena, "Unset %s: it skips every hook.", SKIPPING_VARIABLES[i]));
        }
    }
    examine_claude_file(arena, settings_path(arena, host, agent, NULL), &routes);
    if (!workspace->holds_home) {
        examine_claude_file(arena, settings_path(arena, host, agent, workspace->root), &routes);
        examine_claude_file(arena, path_join(arena, workspace->root, ".claude/settings.local.json"),
                            &routes);
    }
    return routes;
}

Strings open_routes_find(Arena *arena, const Host *host, const Workspace *workspace,
                         const Agent *agent)
{
    switch (agent->kind) {
    case AGENT_CLAUDE:
        return claude_routes(arena, host, workspace);
    case AGENT_CODEX:
        return STRINGS(arena,
                       "Type /hooks in Codex and trust the hook. Until then, Codex skips it.");
    case AGENT_GEMINI:
        return STRINGS(
            arena,
            "Let Gemini CLI trust each folder that you use it in: elsewhere it runs no hook.");
    default:
        return (Strings){0};
    }
}
