/* What agents write: rules to import, a settings file to put the hook in, and a hook's input. */
#include "engine/base/path.h"
#include "engine/config/rule_file.h"
#include "tests/fuzz/harness.h"
#include "tui/agent/hook/call.h"
#include "tui/agent/hook/command.h"
#include "tui/agent/import/import.h"
#include "tui/agent/setup/settings.h"

#include <string.h>

static const char PROGRAM[] = "/opt/my tools/bailiff";

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    Host *host = ARENA_NEW(arena, Host);
    *host = scratch->host;
    return host;
}

static void check_import(Arena *arena, const Host *host, const char *path)
{
    Import import = {0};
    Error error = {0};
    if (!import_rules(arena, host, path, &import, &error)) {
        REQUIRE(strstr(error.message, path));
        return;
    }
    for (size_t i = 0; i < import.rules.count; i++) {
        const Rule *rule = &import.rules.items[i];
        const char *line = rule_file_line(arena, rule);
        REQUIRE(line && !strchr(str_trim(arena, line), '\n'));
        REQUIRE(!rule->dangerous && !rule->when);
        REQUIRE((rule->action == ACTION_ALLOW) == (rule->priority < 0));
    }
}

/* All that the hook has no business changing. NULL unless Jansson can read it. */
static json_t *other_settings(const Settings *settings)
{
    json_t *root = json_loads(settings->source.text, JSON_REJECT_DUPLICATES, NULL);
    json_object_del(root, "hooks");
    json_object_del(root, "version");
    return root;
}

static void check_settings(Arena *arena, const Agent *agent, const char *path)
{
    Settings settings;
    Error error = {0};
    if (!settings_read(arena, agent, path, &settings, &error)) {
        REQUIRE(strstr(error.message, path));
        return;
    }
    json_auto_t *before = other_settings(&settings);
    /* Removing a repeated key uncovers the earlier one, which may be something else. */
    if (!settings_connect(&settings, PROGRAM, &error)) {
        REQUIRE(!before);
        return;
    }
    REQUIRE(settings_is_current(&settings, PROGRAM));
    json_auto_t *connected = other_settings(&settings);
    REQUIRE(!before || json_equal(before, connected));
    if (!settings_disconnect(&settings, PROGRAM, &error)) {
        REQUIRE(!before);
        return;
    }
    REQUIRE(settings_programs(&settings, PROGRAM).count == 0);
    json_auto_t *after = other_settings(&settings);
    REQUIRE(!before || json_equal(before, after));
}

static void check_command(Arena *arena, const Host *host, const char *line)
{
    static const char *const OPEN_TO_AGENTS[] = {"check", "ps", "stop", NULL};
    Request request = {.wait.ms = DEFAULT_WAIT_MS};
    Strings subcommand = {0};
    if (hook_command_read(arena, host, line, &request, &subcommand)) {
        return;
    }
    REQUIRE(request.subject.command.line);
    REQUIRE(!request.backend && !request.workspace && !request.session);
    REQUIRE(request.wait.ms <= DEFAULT_WAIT_MS);
    REQUIRE(!subcommand.count || str_index(OPEN_TO_AGENTS, subcommand.items[0]) >= 0);
}

static void check_call(Arena *arena, const Agent *agent, json_t *event)
{
    HookCall call;
    Error error = {0};
    if (!hook_call_read(arena, agent, event, &call, &error)) {
        REQUIRE(error.message[0]);
        return;
    }
    REQUIRE((call.use == USE_SHELL) == (call.command != NULL));
    REQUIRE((call.use > USE_SHELL) == (call.targets.count > 0));
    REQUIRE(!call.project || call.project[0] == '/');
    REQUIRE(call.timeout_ms >= 0);
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    const Host *host = prepared;
    const char *path = path_join(arena, host->cwd, "settings");
    fuzz_write(arena, path, input);
    check_import(arena, host, path);
    check_command(arena, host, text_string(input));
    json_auto_t *event = json_loadb(text_string(input), input->length, JSON_ALLOW_NUL, NULL);
    for (size_t i = 0; i < AGENT_COUNT; i++) {
        check_settings(arena, &AGENTS[i], path);
        check_call(arena, &AGENTS[i], event);
    }
}
