#include "tui/agent/rules/gemini.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <string.h>

#ifdef __APPLE__
static const char SYSTEM_DIRECTORY[] = "/Library/Application Support/GeminiCli";
#else
static const char SYSTEM_DIRECTORY[] = "/etc/gemini-cli";
#endif

/* Where Gemini CLI puts the lists of its settings among the user's policies. */
enum {
    PRIORITY_CORE = TIER_USER + 250,
    PRIORITY_ALLOWED = TIER_USER + 300,
    PRIORITY_CONFIRMED = TIER_USER + 350,
    PRIORITY_EXCLUDED = TIER_USER + 400,
    STEP_BELOW = 10,
};

enum { LAYER_COUNT = 4 };

/* Its settings files. A later one overrides an earlier. */
typedef struct {
    const char *project;
    const char *paths[LAYER_COUNT];
    const JsonSpan *roots[LAYER_COUNT];
} Layers;

typedef struct {
    Strings items;
    const char *source; /* NULL when nothing sets it */
} List;

static bool read_layers(const Reading *reading, Layers *layers)
{
    Arena *arena = reading->arena;
    const char *system = reading_variable(reading, "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
                                          path_join(arena, SYSTEM_DIRECTORY, "settings.json"));
    const char *defaults = path_join(arena, path_parent(arena, system), "system-defaults.json");
    const char *cwd = reading->host->cwd;
    const bool starts_here = file_is_directory(path_join(arena, cwd, ".gemini"));
    const char *project =
        reading_variable(reading, "GEMINI_PROJECT_DIR", starts_here ? cwd : reading->workspace);
    *layers =
        (Layers){.project = project,
                 .paths = {reading_variable(reading, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", defaults),
                           path_join(arena, reading_user_directory(reading), "settings.json"),
                           path_join(arena, project, ".gemini/settings.json"), system}};
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        if (!reading_json_file(reading, layers->paths[i], &layers->roots[i])) {
            return false;
        }
    }
    return true;
}

static List list_in(const Reading *reading, const Layers *layers, size_t layer, const char *section,
                    const char *key)
{
    const JsonSpan *root = layers->roots[layer];
    const JsonSpan *value = span_member(section ? span_member(root, section) : root, key);
    return (List){reading_strings(reading, value),
                  value && value->kind != SPAN_LITERAL ? layers->paths[layer] : NULL};
}

static List last_list(const Reading *reading, const Layers *layers, const char *section,
                      const char *key)
{
    List list = {0};
    for (size_t i = LAYER_COUNT; !list.source && i-- > 0;) {
        list = list_in(reading, layers, i, section, key);
    }
    return list;
}

static List flag_list(const Reading *reading, const char *flag)
{
    const Strings values = reading_flag(reading, flag, false);
    const Strings pieces =
        strings_split(reading->arena, strings_join(reading->arena, &values, ","), ',');
    List list = {.source = values.count ? flag : NULL};
    for (size_t i = 0; i < pieces.count; i++) {
        strings_push(reading->arena, &list.items, str_trim(reading->arena, pieces.items[i]));
    }
    return list;
}

/* Entries are run_shell_command or run_shell_command(PREFIX). True if any had a prefix. */
static bool add_tools(const Gemini *gemini, const List *list, const char *key, Rule rule)
{
    Arena *arena = gemini->reading->arena;
    bool narrows = false;
    for (size_t i = 0; i < list->items.count; i++) {
        const char *entry = list->items.items[i];
        const size_t name = strcspn(entry, "(");
        const char *prefix = entry[name] && str_ends_with(entry, ")")
                                 ? str_copy_n(arena, entry + name + 1, strlen(entry) - name - 2)
                                 : NULL;
        if (gemini_is_shell_tool(str_copy_n(arena, entry, name)) && (prefix || !entry[name])) {
            rule.citation = str_format(arena, "Gemini CLI's %s %s in %s", key, entry, list->source);
            gemini_add_prefix(gemini, rule, prefix);
            narrows = narrows || prefix;
        }
    }
    return narrows;
}

static void deny_the_rest(const Gemini *gemini, const List *list, const char *key, int64_t priority)
{
    const char *citation = str_format(
        gemini->reading->arena, "Gemini CLI's %s in %s, which does not list it", key, list->source);
    gemini_add_prefix(
        gemini,
        (Rule){.action = ACTION_DENY, .priority = priority - STEP_BELOW, .citation = citation},
        NULL);
}

static void add_tool_lists(const Gemini *gemini, const Layers *layers)
{
    const Reading *reading = gemini->reading;
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        const List excluded = list_in(reading, layers, i, "tools", "exclude");
        const List confirmed = list_in(reading, layers, i, "tools", "confirmationRequired");
        add_tools(gemini, &excluded, "tools.exclude",
                  (Rule){.action = ACTION_DENY, .priority = PRIORITY_EXCLUDED});
        add_tools(gemini, &confirmed, "tools.confirmationRequired",
                  (Rule){.action = ACTION_ASK, .priority = PRIORITY_CONFIRMED});
    }
    List allowed = flag_list(reading, "--allowed-tools");
    allowed = allowed.source ? allowed : last_list(reading, layers, "tools", "allowed");
    if (add_tools(gemini, &allowed, "tools.allowed", (Rule){.priority = PRIORITY_ALLOWED})) {
        deny_the_rest(gemini, &allowed, "tools.allowed", PRIORITY_ALLOWED);
    }
    const List core = last_list(reading, layers, "tools", "core");
    if (core.source) {
        add_tools(gemini, &core, "tools.core", (Rule){.priority = PRIORITY_CORE});
        deny_the_rest(gemini, &core, "tools.core", PRIORITY_CORE);
    }
}

/* The flag's, or else those of all the settings. */
static Strings named_policies(const Reading *reading, const Layers *layers, const char *flag,
                              const char *key)
{
    Arena *arena = reading->arena;
    List list = flag_list(reading, flag);
    for (size_t i = 0; !list.source && i < LAYER_COUNT; i++) {
        const List more = list_in(reading, layers, i, NULL, key);
        strings_extend(arena, &list.items, &more.items);
    }
    for (size_t i = 0; i < list.items.count; i++) {
        list.items.items[i] =
            path_join(arena, layers->project,
                      path_expand_home(arena, reading->host->home, list.items.items[i]));
    }
    return list.items;
}

static bool add_each(const Gemini *gemini, const Strings *paths, int64_t tier)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (!gemini_add_policies(gemini, paths->items[i], tier)) {
            return false;
        }
    }
    return true;
}

static bool add_extensions(const Gemini *gemini)
{
    const Reading *reading = gemini->reading;
    const char *directory =
        path_join(reading->arena, reading_user_directory(reading), "extensions");
    Strings names = {0};
    if (!directory_list(reading->arena, directory, &names, reading->error)) {
        return false;
    }
    for (size_t i = 0; i < names.count; i++) {
        names.items[i] = str_format(reading->arena, "%s/%s/policies", directory, names.items[i]);
    }
    return add_each(gemini, &names, TIER_EXTENSION);
}

static bool add_policy_files(const Gemini *gemini, const Layers *layers)
{
    const Reading *reading = gemini->reading;
    Arena *arena = reading->arena;
    Strings admins = {0};
    if (!reading_list(reading, path_join(arena, SYSTEM_DIRECTORY, "policies"), ".toml", &admins)) {
        return false;
    }
    admins = admins.count ? admins
                          : named_policies(reading, layers, "--admin-policy", "adminPolicyPaths");
    Strings users = named_policies(reading, layers, "--policy", "policyPaths");
    users = users.count
                ? users
                : STRINGS(arena, path_join(arena, reading_user_directory(reading), "policies"));
    return add_each(gemini, &admins, TIER_ADMIN) && add_each(gemini, &users, TIER_USER) &&
           gemini_add_policies(gemini, path_join(arena, layers->project, ".gemini/policies"),
                               TIER_WORKSPACE) &&
           add_extensions(gemini);
}

static const char *find_mode(const Reading *reading, const Layers *layers)
{
    List mode = flag_list(reading, "--approval-mode");
    if (!mode.source && (reading_has_flag(reading, "--yolo") || reading_has_flag(reading, "-y"))) {
        return "yolo";
    }
    mode = mode.source ? mode : last_list(reading, layers, "general", "defaultApprovalMode");
    const char *name = mode.items.count ? mode.items.items[0] : "default";
    return str_equal(name, "auto_edit") ? "autoEdit" : name;
}

bool gemini_rules_read(Reading *reading)
{
    Layers layers;
    if (!read_layers(reading, &layers)) {
        return false;
    }
    const Gemini gemini = {reading, find_mode(reading, &layers),
                           !reading_has_flag(reading, "-p") &&
                               !reading_has_flag(reading, "--prompt")};
    add_tool_lists(&gemini, &layers);
    return add_policy_files(&gemini, &layers);
}
