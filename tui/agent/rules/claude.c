/* Claude Code joins the lists of all its sources. A deny beats an ask, and both beat any allow. */
#include "tui/agent/rules/reading.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/formats/doc_value.h"

#include <fnmatch.h>
#include <string.h>

#ifdef __APPLE__
static const char MANAGED_DIRECTORY[] = "/Library/Application Support/ClaudeCode";
#else
static const char MANAGED_DIRECTORY[] = "/etc/claude-code";
#endif

typedef struct {
    Reading *reading;
    const char *start; /* the directory where the agent was started */
    bool only_managed;
} Claude;

/* As a variable, the workspace also stands for a linked worktree that a command starts in. */
static const char *as_anchor(const Claude *claude, const char *directory)
{
    return str_equal(directory, claude->reading->workspace)
               ? "${WORKSPACE}"
               : path_escape_glob(claude->reading->arena, directory);
}

/* True for a rule such as Bash(run_in_background:true) that this very call meets. */
static bool meets_parameter(const Reading *reading, const char *written)
{
    Arena *arena = reading->arena;
    const char *colon = strchr(written, ':');
    if (!colon || !str_starts_with(written, "Bash(") || !str_ends_with(written, ")") ||
        str_equal(written, "Bash(timeout:*)")) {
        return false;
    }
    const char *inside = written + strlen("Bash(");
    const char *name = str_trim(arena, str_copy_n(arena, inside, (size_t)(colon - inside)));
    const char *wanted = str_trim(arena, str_copy_n(arena, colon + 1, strlen(colon) - 2));
    const json_t *value = str_equal(name, "command") ? NULL : json_object_get(reading->input, name);
    return value &&
           fnmatch(wanted,
                   json_is_string(value) ? json_string_value(value) : json_line(arena, value),
                   0) == 0;
}

static void add_rules(const Claude *claude, const Strings *list, RuleAction action,
                      const char *source, const char *root)
{
    Reading *reading = claude->reading;
    Rules *rules = &reading->found.rules;
    const ClaudeAnchors anchors = {as_anchor(claude, claude->start), as_anchor(claude, root)};
    for (size_t i = 0; i < list->count; i++) {
        const char *written = list->items[i];
        const size_t before = rules->count;
        /* What is left out is about other tools, where the agent applies it, or matches nothing. */
        (void)import_claude_rule(reading->arena, reading->host, &anchors,
                                 meets_parameter(reading, written) ? "Bash" : written, action,
                                 &reading->found);
        for (size_t k = before; k < rules->count; k++) {
            rules->items[k].citation = str_format(reading->arena, "Claude Code's rule %s %s in %s",
                                                  ACTION_NAMES[action], written, source);
        }
    }
}

static bool add_permissions(const Claude *claude, const JsonSpan *permissions, const char *source,
                            const char *root)
{
    static const char *const LISTS[] = {"ask", "deny", NULL};
    static const RuleAction ACTIONS[] = {ACTION_ASK, ACTION_DENY};
    Reading *reading = claude->reading;
    if (permissions->kind != SPAN_OBJECT && !str_equal(permissions->string, "null")) {
        return error_set(reading->error, "%s: \"permissions\" must be an object", source);
    }
    for (size_t i = 0; i < permissions->children.count; i++) {
        const JsonSpan *list = permissions->children.items[i];
        const int index = doc_name_index(LISTS, list->key);
        if (index >= 0) {
            const Strings written = reading_strings(reading, list);
            add_rules(claude, &written, ACTIONS[index], source, root);
        }
    }
    return true;
}

/* A key that is there twice, or in another letter case, counts too: it can only tighten. */
static bool add_settings(const Claude *claude, const JsonSpan *settings, const char *source,
                         const char *root)
{
    for (size_t i = 0; settings && i < settings->children.count; i++) {
        const JsonSpan *member = settings->children.items[i];
        if (doc_same_name(member->key, "permissions") &&
            !add_permissions(claude, member, source, root)) {
            return false;
        }
    }
    return true;
}

static bool add_file(const Claude *claude, const char *path, const char *root)
{
    const JsonSpan *settings = NULL;
    return reading_json_file(claude->reading, path, &settings) &&
           add_settings(claude, settings, path, root);
}

static bool add_managed(Claude *claude)
{
    const Reading *reading = claude->reading;
    Arena *arena = reading->arena;
    Strings paths = STRINGS(arena, path_join(arena, MANAGED_DIRECTORY, "managed-settings.json"));
    if (!reading_list(reading, path_join(arena, MANAGED_DIRECTORY, "managed-settings.d"), ".json",
                      &paths)) {
        return false;
    }
    for (size_t i = 0; i < paths.count; i++) {
        const JsonSpan *settings = NULL;
        if (!reading_json_file(reading, paths.items[i], &settings) ||
            !add_settings(claude, settings, paths.items[i], claude->start)) {
            return false;
        }
        const char *only = span_text(settings, "allowManagedPermissionRulesOnly");
        claude->only_managed = only ? str_equal(only, "true") : claude->only_managed;
    }
    /* Its copy of the settings that an organisation's server sends. */
    return add_file(claude,
                    path_join(arena, reading_user_directory(reading), "remote-settings.json"),
                    claude->start);
}

static bool loads(const Claude *claude, const char *source)
{
    const Strings chosen = reading_flag(claude->reading, "--setting-sources", false);
    return !chosen.count || strstr(chosen.items[chosen.count - 1], source);
}

static bool add_project(const Claude *claude, const char *directory)
{
    Arena *arena = claude->reading->arena;
    const char *shared = path_join(arena, directory, ".claude/settings.json");
    const char *local = path_join(arena, directory, ".claude/settings.local.json");
    return (!loads(claude, "project") || add_file(claude, shared, directory)) &&
           (!loads(claude, "local") || add_file(claude, local, claude->start));
}

static bool add_files(const Claude *claude)
{
    const Reading *reading = claude->reading;
    const char *user = reading_user_directory(reading);
    return (!loads(claude, "user") ||
            add_file(claude, path_join(reading->arena, user, "settings.json"), user)) &&
           add_project(claude, claude->start) &&
           (str_equal(claude->start, reading->workspace) ||
            add_project(claude, reading->workspace));
}

/* Each value is JSON, or the name of a file. */
static bool add_given_settings(const Claude *claude, const char *flag)
{
    const Reading *reading = claude->reading;
    Arena *arena = reading->arena;
    const Strings values = reading_flag(reading, flag, false);
    for (size_t i = 0; i < values.count; i++) {
        const char *value = str_trim(arena, values.items[i]);
        const char *path =
            path_join(arena, claude->start, path_expand_home(arena, reading->host->home, value));
        const JsonSpan *settings = NULL;
        if (*value == '{') {
            if (!reading_json(reading, flag, value, &settings) ||
                !add_settings(claude, settings, flag, claude->start)) {
                return false;
            }
        } else if (!file_exists(path)) {
            return error_set(reading->error, "%s, which %s names, is gone", path, flag);
        } else if (!add_file(claude, path, path_parent(arena, path_normalise(arena, path)))) {
            return false;
        }
    }
    return true;
}

/* Commas and spaces part the rules, except inside parentheses. */
static void add_disallowed(const Claude *claude, const char *flag)
{
    Arena *arena = claude->reading->arena;
    const Strings values = reading_flag(claude->reading, flag, true);
    Strings written = {0};
    for (size_t i = 0; i < values.count; i++) {
        for (const char *at = values.items[i]; *(at += strspn(at, ", \n"));) {
            const char *start = at;
            for (int depth = 0; *at && (depth > 0 || !strchr(", \n", *at)); at++) {
                depth += (*at == '(') - (*at == ')');
            }
            strings_push(arena, &written, str_copy_n(arena, start, (size_t)(at - start)));
        }
    }
    add_rules(claude, &written, ACTION_DENY, flag, claude->start);
}

/* Without the agent's word, it is the nearest directory in the workspace that has settings. */
static const char *find_start(const Reading *reading)
{
    Arena *arena = reading->arena;
    const char *named = reading_variable(reading, "CLAUDE_PROJECT_DIR", NULL);
    if (named) {
        return path_resolve(arena, named);
    }
    for (const char *at = reading->host->cwd;
         path_within(reading->workspace, at) && !str_equal(at, reading->workspace);
         at = path_parent(arena, at)) {
        if (file_is_directory(path_join(arena, at, ".claude"))) {
            return at;
        }
    }
    return reading->workspace;
}

bool claude_rules_read(Reading *reading)
{
    Claude claude = {reading, find_start(reading), false};
    add_disallowed(&claude, "--disallowedTools");
    add_disallowed(&claude, "--disallowed-tools");
    return add_managed(&claude) && add_given_settings(&claude, "--managed-settings") &&
           (claude.only_managed ||
            (add_files(&claude) && add_given_settings(&claude, "--settings")));
}
