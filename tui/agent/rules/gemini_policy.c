#include "tui/agent/rules/gemini.h"

#include "engine/base/file.h"
#include "engine/foreign/settings_file.h"
#include "engine/formats/doc_value.h"

#include <string.h>

enum { HIGHEST_PRIORITY = 999 };

/* One [[rule]] of a file. */
typedef struct {
    const Gemini *gemini;
    const char *path;
    size_t number;
    const Setting *settings;
    size_t count;
} Table;

typedef enum { APPLIES, MAY_APPLY, DOES_NOT_APPLY } Reach;

bool gemini_is_shell_tool(const char *name)
{
    return doc_same_name(name, "run_shell_command") || doc_same_name(name, "ShellTool") ||
           str_equal(name, "*");
}

void gemini_add_prefix(const Gemini *gemini, Rule rule, const char *prefix)
{
    Reading *reading = gemini->reading;
    rule.prefix = strings_split(reading->arena, prefix ? prefix : "", ' ');
    rule.glob = rule.prefix.count ? NULL : "*";
    VECTOR_PUSH(reading->arena, &reading->found.rules, rule);
}

static Strings values_of(const Table *table, const char *key)
{
    for (size_t i = 0; i < table->count; i++) {
        if (doc_same_name(table->settings[i].names.items[1], key)) {
            return table->settings[i].values;
        }
    }
    return (Strings){0};
}

static const char *value_of(const Table *table, const char *key)
{
    const Strings values = values_of(table, key);
    return values.count && *values.items[0] ? values.items[0] : NULL;
}

/* The hook is told neither the present mode nor which subagent calls. */
static Reach find_reach(const Table *table)
{
    const Gemini *gemini = table->gemini;
    const Strings tools = values_of(table, "toolName");
    const Strings modes = values_of(table, "modes");
    const char *interactive = value_of(table, "interactive");
    bool is_for_shell = !tools.count;
    for (size_t i = 0; i < tools.count; i++) {
        is_for_shell = is_for_shell || gemini_is_shell_tool(tools.items[i]);
    }
    if (!is_for_shell || value_of(table, "mcpName") || value_of(table, "toolAnnotations") ||
        (interactive && str_equal(interactive, "true") != gemini->interactive)) {
        return DOES_NOT_APPLY;
    }
    if (modes.count && !strings_contain(&modes, gemini->mode)) {
        /* In plan mode, Gemini CLI refuses the rewritten line by itself. */
        const bool only_plans = modes.count == 1 && str_equal(modes.items[0], "plan");
        return gemini->interactive && !only_plans ? MAY_APPLY : DOES_NOT_APPLY;
    }
    return value_of(table, "subagent") ? MAY_APPLY : APPLIES;
}

static bool reject(const Table *table, const char *cause)
{
    return error_set(table->gemini->reading->error, "%s: rule %zu: %s", table->path, table->number,
                     cause);
}

/* True when the pattern is met by the call's other arguments, such as is_background. */
static bool meets_call(const Reading *reading, const Regex *pattern)
{
    json_auto_t *others = json_deep_copy(reading->input);
    return json_object_del(others, "command") == 0 && json_object_size(others) &&
           regex_search(reading->arena, pattern, json_line(reading->arena, others)) !=
               REGEX_NO_MATCH;
}

static bool add_regex(const Table *table, Rule rule, const char *regex)
{
    Reading *reading = table->gemini->reading;
    Error problem;
    rule.compiled = regex_compile(reading->arena, regex, &problem);
    if (!rule.compiled) {
        return reject(table, problem.message);
    }
    if (meets_call(reading, rule.compiled)) {
        gemini_add_prefix(table->gemini, rule, NULL);
        return true;
    }
    rule.regex = regex;
    rule.on_json = true;
    VECTOR_PUSH(reading->arena, &reading->found.rules, rule);
    return true;
}

static const char *cite(const Table *table, const char *pattern)
{
    return str_format(table->gemini->reading->arena, "Gemini CLI's rule %s \"%s\" in %s",
                      value_of(table, "decision"), pattern, table->path);
}

static bool add_patterns(const Table *table, Rule rule)
{
    const Strings prefixes = values_of(table, "commandPrefix");
    for (size_t i = 0; i < prefixes.count; i++) {
        rule.citation = cite(table, prefixes.items[i]);
        gemini_add_prefix(table->gemini, rule, prefixes.items[i]);
    }
    if (prefixes.count) {
        return true;
    }
    const char *command = value_of(table, "commandRegex");
    const char *pattern = command ? command : value_of(table, "argsPattern");
    rule.citation = cite(table, pattern ? pattern : "*");
    if (!pattern) {
        gemini_add_prefix(table->gemini, rule, NULL);
        return true;
    }
    return add_regex(
        table, rule,
        command ? str_format(table->gemini->reading->arena, "^\\{\"command\":\"(?:%s)", command)
                : pattern);
}

static bool add_table(const Table *table, int64_t tier)
{
    static const char *const DECISIONS[] = {"allow", "ask_user", "deny", NULL};
    static const RuleAction ACTIONS[] = {ACTION_ALLOW, ACTION_ASK, ACTION_DENY};
    const int decision = doc_name_index(DECISIONS, value_of(table, "decision"));
    const char *priority = value_of(table, "priority");
    const char *message = value_of(table, "denyMessage");
    Rule rule = {.message = message ? message : value_of(table, "deny_message"),
                 .dangerous = str_equal(value_of(table, "allowRedirection"), "true") ||
                              str_equal(value_of(table, "allow_redirection"), "true")};
    const Strings tools = values_of(table, "toolName");
    if (strings_contain(&tools, "")) {
        return reject(table, "its toolName is empty; write \"*\" for every tool");
    }
    if (decision < 0) {
        return reject(table, "its decision must be allow, ask_user or deny");
    }
    if (!priority || !str_to_number(priority, &rule.priority) || rule.priority > HIGHEST_PRIORITY) {
        return reject(table, "its priority must be a number from 0 to 999");
    }
    rule.priority += tier;
    rule.action = ACTIONS[decision];
    const Reach reach = find_reach(table);
    /* Gemini CLI takes no allow rule from an extension or a workspace. */
    if (reach == DOES_NOT_APPLY ||
        (rule.action == ACTION_ALLOW && (reach == MAY_APPLY || tier < TIER_USER))) {
        return true;
    }
    if (reach == MAY_APPLY) {
        /* Below every other rule, so that it cannot turn a deny into a question. */
        rule.action = ACTION_ASK;
        rule.priority = 0;
    }
    return add_patterns(table, rule);
}

static bool is_of_rule(const Setting *setting)
{
    return setting->names.count > 1 && doc_same_name(setting->names.items[0], "rule");
}

static bool add_file(const Gemini *gemini, const char *path, int64_t tier)
{
    const char *text = reading_text(gemini->reading, path);
    if (!text) {
        return false;
    }
    Settings settings;
    const char *mistake = settings_read_toml(gemini->reading->arena, text, &settings);
    if (mistake) {
        return reading_reject(gemini->reading, path, text, mistake, "this is not TOML");
    }
    Table table = {.gemini = gemini, .path = path};
    for (size_t i = 0; i < settings.count; i += table.count ? table.count : 1) {
        table.settings = &settings.items[i];
        table.count = 0;
        while (i + table.count < settings.count && is_of_rule(&table.settings[table.count]) &&
               table.settings[table.count].table == table.settings->table) {
            table.count++;
        }
        /* A rule's own subtable, which holds only annotations, comes apart from it. */
        if (table.count && table.settings->names.count == 2) {
            table.number++;
            if (!add_table(&table, tier)) {
                return false;
            }
        }
    }
    return true;
}

bool gemini_add_policies(const Gemini *gemini, const char *path, int64_t tier)
{
    if (str_ends_with(path, ".toml") && !file_is_directory(path)) {
        return add_file(gemini, path, tier);
    }
    Strings paths = {0};
    bool read = reading_list(gemini->reading, path, ".toml", &paths);
    for (size_t i = 0; read && i < paths.count; i++) {
        read = add_file(gemini, paths.items[i], tier);
    }
    return read;
}
