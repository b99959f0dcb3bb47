/* Codex reads the .rules files of each layer of its settings, and an administrator's requirements.
 * The strictest match wins. */
#include "tui/agent/rules/reading.h"

#include "engine/base/path.h"
#include "engine/foreign/settings_file.h"

#include <string.h>

static const char SYSTEM_DIRECTORY[] = "/etc/codex";
static const char REQUIREMENTS[] = "/etc/codex/requirements.toml";

static bool add_text(Reading *reading, const char *path, const char *text)
{
    Import import = {.for_one_call = true};
    if (!import_codex(reading->arena, path, text, &import, reading->error)) {
        return false;
    }
    for (size_t i = 0; i < import.rules.count; i++) {
        if (import.rules.items[i].action != ACTION_ALLOW) {
            VECTOR_PUSH(reading->arena, &reading->found.rules, import.rules.items[i]);
        }
    }
    /* Codex runs the file as a program, so what was not understood may forbid anything. */
    if (import.unread && (strstr(text, "forbidden") || strstr(text, "prompt"))) {
        const Rule doubt = {.action = ACTION_ASK,
                            .glob = "*",
                            .message = "only prefix_rule calls with plain strings and lists can be "
                                       "read, so this may be forbidden",
                            .citation =
                                str_format(reading->arena, "Codex's rule in %s", import.unread)};
        VECTOR_PUSH(reading->arena, &reading->found.rules, doubt);
    }
    return true;
}

static bool add_layer(Reading *reading, const char *directory)
{
    Strings paths = {0};
    bool read =
        reading_list(reading, path_join(reading->arena, directory, "rules"), ".rules", &paths);
    for (size_t i = 0; read && i < paths.count; i++) {
        const char *text = reading_text(reading, paths.items[i]);
        read = text && add_text(reading, paths.items[i], text);
    }
    return read;
}

static bool add_projects(Reading *reading)
{
    Arena *arena = reading->arena;
    for (const char *at = reading->host->cwd;
         path_within(reading->workspace, at) && !str_equal(at, reading->workspace);
         at = path_parent(arena, at)) {
        if (!add_layer(reading, path_join(arena, at, ".codex"))) {
            return false;
        }
    }
    return add_layer(reading, path_join(arena, reading->workspace, ".codex"));
}

static const char *name_of(Arena *arena, const Setting *setting)
{
    return strings_join(arena, &setting->names, ".");
}

/* A pattern's tables are numbered after their rule's own, and before the next rule's. */
static Strings pattern_of(Arena *arena, const Settings *settings, size_t table)
{
    size_t next = SIZE_MAX;
    for (size_t i = 0; i < settings->count; i++) {
        const Setting *setting = &settings->items[i];
        if (setting->table > table && setting->table < next &&
            str_equal(name_of(arena, setting), "rules.prefix_rules.decision")) {
            next = setting->table;
        }
    }
    Strings tokens = {0};
    for (size_t i = 0; i < settings->count; i++) {
        const Setting *setting = &settings->items[i];
        if (setting->table > table && setting->table < next &&
            str_starts_with(name_of(arena, setting), "rules.prefix_rules.pattern.")) {
            Text choices = text_new(arena);
            for (size_t k = 0; k < setting->values.count; k++) {
                text_add(&choices, k ? "|" : "");
                text_add(&choices, regex_escape(arena, setting->values.items[k]));
            }
            strings_push(arena, &tokens, str_format(arena, "(?:%s)", text_string(&choices)));
        }
    }
    return tokens;
}

static bool add_required_rule(Reading *reading, const Settings *settings, const Setting *decision)
{
    Arena *arena = reading->arena;
    const Strings tokens = pattern_of(arena, settings, decision->table);
    const char *pattern = strings_join(arena, &tokens, " ");
    const char *word = decision->values.items[0];
    Rule rule = {.action = str_equal(word, "prompt") ? ACTION_ASK : ACTION_DENY,
                 .regex = str_format(arena, "^%s(?: |$)", pattern),
                 .citation =
                     str_format(arena, "Codex's rule %s %s in %s", word, pattern, REQUIREMENTS)};
    rule.compiled = regex_compile(arena, rule.regex, reading->error);
    VECTOR_PUSH(arena, &reading->found.rules, rule);
    return rule.compiled || error_prefix(reading->error, "%s", REQUIREMENTS);
}

static void add_denied_reads(Reading *reading, const Strings *globs)
{
    for (size_t i = 0; i < globs->count; i++) {
        const Rule rule = {.action = ACTION_DENY,
                           .path = globs->items[i],
                           .citation = str_format(reading->arena, "Codex's rule deny_read %s in %s",
                                                  globs->items[i], REQUIREMENTS)};
        VECTOR_PUSH(reading->arena, &reading->found.rules, rule);
    }
}

static bool add_requirements(Reading *reading)
{
    const char *text = reading_text(reading, REQUIREMENTS);
    if (!text) {
        return false;
    }
    Settings settings;
    const char *mistake = settings_read_toml(reading->arena, text, &settings);
    if (mistake) {
        return reading_reject(reading, REQUIREMENTS, text, mistake, "this is not TOML");
    }
    for (size_t i = 0; i < settings.count; i++) {
        const Setting *setting = &settings.items[i];
        const char *name = name_of(reading->arena, setting);
        if (str_equal(name, "permissions.filesystem.deny_read")) {
            add_denied_reads(reading, &setting->values);
        } else if (str_equal(name, "rules.prefix_rules.decision") &&
                   !add_required_rule(reading, &settings, setting)) {
            return false;
        }
    }
    return true;
}

bool codex_rules_read(Reading *reading)
{
    return add_requirements(reading) && add_layer(reading, SYSTEM_DIRECTORY) &&
           (reading_has_flag(reading, "--ignore-rules") ||
            (add_layer(reading, reading_user_directory(reading)) && add_projects(reading)));
}
