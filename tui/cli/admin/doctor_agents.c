#include "tui/cli/admin/doctor_agents.h"

#include "tui/agent/rules/agent_rules.h"
#include "tui/agent/setup/gemini_allowance.h"
#include "tui/agent/setup/open_routes.h"
#include "tui/cli/output.h"

#include <unistd.h>

/* NULL when the hook can work. A program that is not an absolute path is for the agent to find. */
static const char *find_fault(Arena *arena, const Settings *settings, const Strings *programs)
{
    if (settings_has_bad_mark(settings)) {
        return "the file starts with a byte order mark";
    }
    for (size_t i = 0; i < programs->count; i++) {
        if (programs->items[i][0] == '/' && access(programs->items[i], X_OK) != 0) {
            return str_format(arena, "its program, %s, is gone", programs->items[i]);
        }
    }
    return NULL;
}

static void examine_file(Arena *arena, const Host *host, const char *project, AgentLink *found)
{
    const Agent *agent = found->agent;
    const char *path = settings_path(arena, host, agent, project);
    Settings settings;
    Error error;
    const char *self = settings_own_program(arena, &error);
    if (!self || !settings_read(arena, agent, path, &settings, &error)) {
        strings_push(arena, &found->notes, str_copy(arena, error.message));
        return;
    }
    const Strings programs = settings_programs(&settings, self);
    if (programs.count == 0) {
        return;
    }
    const char *remedy =
        str_format(arena, "run `bailiff setup %s%s`", agent->name, project ? " --project" : "");
    const char *fault = find_fault(arena, &settings, &programs);
    const char *disabled_by = settings_disabled_by(&settings);
    if (!fault && disabled_by) {
        fault = str_format(arena, "\"%s\" switches hooks off", disabled_by);
        remedy = "take that out";
    }
    if (fault) {
        strings_pushf(arena, &found->faults, "%s's hook in %s cannot work: %s; %s", agent->title,
                      path, fault, remedy);
        return;
    }
    strings_push(arena, &found->files, path);
    if (!settings_is_current(&settings, self)) {
        strings_pushf(arena, &found->notes, "the hook calls %s, but not as this Bailiff would; %s",
                      programs.items[0], remedy);
    } else if (settings_missing_extra(&settings)) {
        strings_pushf(arena, &found->notes, "%s lacks \"%s\"; %s", path,
                      settings_missing_extra(&settings), remedy);
    } else if (agent->kind == AGENT_GEMINI && !gemini_allowance_is_current(arena, host, self)) {
        strings_pushf(arena, &found->notes,
                      "%s is missing or out of date, so its allow rules do not match; %s",
                      gemini_allowance_path(arena, host), remedy);
    }
}

static void examine_rules(Arena *arena, const Places *places, AgentLink *found)
{
    Error error;
    if (!agent_rules_check(arena, places->host, places->workspace.root, found->agent, &error)) {
        strings_pushf(arena, found->files.count ? &found->faults : &found->notes,
                      "%s; the hook denies every command until that is mended", error.message);
    }
}

AgentLinks agent_links_examine(Arena *arena, const Places *places, Strings *problems)
{
    AgentLinks links = {0};
    for (size_t i = 0; i < AGENT_COUNT; i++) {
        AgentLink found = {.agent = &AGENTS[i]};
        examine_file(arena, places->host, NULL, &found);
        if (!places->workspace.holds_home) {
            examine_file(arena, places->host, places->workspace.root, &found);
        }
        examine_rules(arena, places, &found);
        if (found.files.count) {
            const Strings routes =
                open_routes_find(arena, places->host, &places->workspace, found.agent);
            strings_extend(arena, &found.notes, &routes);
        }
        strings_extend(arena, problems, &found.faults);
        VECTOR_PUSH(arena, &links, found);
    }
    return links;
}

json_t *agent_links_to_json(Arena *arena, const AgentLinks *links)
{
    json_t *list = json_new_array(arena);
    for (size_t i = 0; i < links->count; i++) {
        const AgentLink *link = &links->items[i];
        json_t *object = json_new_object(arena);
        json_put_string(arena, object, "name", link->agent->name);
        json_put_bool(arena, object, "connected", link->files.count > 0);
        json_put_strings(arena, object, "settings", &link->files);
        json_put_strings(arena, object, "notes", &link->notes);
        json_push(arena, list, object);
    }
    return list;
}

void agent_links_print(Arena *arena, const AgentLinks *links)
{
    print_line(arena, "%s", "");
    print_line(arena, "agents (`bailiff setup AGENT` connects one)");
    for (size_t i = 0; i < links->count; i++) {
        const AgentLink *link = &links->items[i];
        const char *state = link->faults.count ? "broken: see below" : "not connected";
        if (link->files.count) {
            state = str_format(arena, "connected, in %s", strings_join(arena, &link->files, ", "));
        }
        print_line(arena, "  %-12s %s", link->agent->name, state);
        for (size_t j = 0; j < link->notes.count; j++) {
            print_line(arena, "  %-12s %s", "", link->notes.items[j]);
        }
    }
}
