#include "tui/agent/setup/settings.h"

#include "engine/base/escape.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/platform.h"
#include "engine/base/utf8.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 8 << 20, DEADLINE_S = 600 };

typedef struct {
    const char *directory; /* in the home directory, and in a project */
    const char *file;
    const char *directory_variable; /* names the user's directory */
    const char *home_variable;      /* names what holds it */
    int timeout;
    bool allows_comments;
    bool allows_mark;
    bool is_flat;          /* an event lists hooks, not groups of hooks under a matcher */
    const char *extra_key; /* a setting that goes with the hook, unless the owner has set it */
    const char *extra_value;
} Dialect;

static const Dialect DIALECTS[AGENT_COUNT] = {
    [AGENT_CLAUDE] = {".claude", "settings.json", "CLAUDE_CONFIG_DIR", .timeout = DEADLINE_S,
                      .allows_mark = true,
                      /* No hook sees the shell lines of skills and slash commands. */
                      .extra_key = "disableSkillShellExecution", .extra_value = "true"},
    [AGENT_CODEX] = {".codex", "hooks.json", "CODEX_HOME", .timeout = DEADLINE_S},
    [AGENT_GEMINI] = {".gemini", "settings.json", .home_variable = "GEMINI_CLI_HOME",
                      .timeout = DEADLINE_S * 1000, .allows_comments = true,
                      /* --policy hides the user's directory of policies, and not this list. */
                      .extra_key = "adminPolicyPaths",
                      .extra_value = "[\"~/.gemini/policies/bailiff.toml\"]"},
    [AGENT_CURSOR] = {".cursor", "hooks.json", .timeout = DEADLINE_S, .is_flat = true},
};

typedef VECTOR(const JsonSpan *) Hooks;

static const Dialect *dialect_of(const Settings *settings)
{
    return &DIALECTS[settings->agent->kind];
}

const char *settings_own_program(Arena *arena, Error *error)
{
    char resolved[PATH_MAX];
    char room[PATH_MAX];
    if (!realpath(platform_own_program(room), resolved)) {
        error_errno(error, "cannot find this program's own path");
        return NULL;
    }
    if (utf8_find_fault(resolved, strlen(resolved), &(size_t){0})) {
        error_set(error, "this program's path, %s, is not UTF-8; install it elsewhere", resolved);
        return NULL;
    }
    return str_copy(arena, resolved);
}

static const char *named_directory(Arena *arena, const Host *host, const char *variable,
                                   const char *otherwise)
{
    const char *value = variable ? environment_get(&host->environment, variable) : NULL;
    return value && *value ? path_join(arena, host->cwd, path_expand_home(arena, host->home, value))
                           : otherwise;
}

const char *settings_path(Arena *arena, const Host *host, const Agent *agent, const char *project)
{
    const Dialect *dialect = &DIALECTS[agent->kind];
    const char *home = named_directory(arena, host, dialect->home_variable, host->home);
    const char *usual = path_join(arena, project ? project : home, dialect->directory);
    return path_join(
        arena, project ? usual : named_directory(arena, host, dialect->directory_variable, usual),
        dialect->file);
}

/* Agents differ over which of two equal keys counts, so neither is safe to edit. */
static bool check_member(const JsonSource *source, const JsonSpan *object, const char *key,
                         JsonSpanKind kind, Error *error)
{
    const JsonSpan *member = span_member(object, key);
    for (size_t i = 0; member && i < member->parent->children.count; i++) {
        const JsonSpan *other = member->parent->children.items[i];
        if (other != member && str_equal(other->key, key)) {
            return source_reject(source, member->lead,
                                 str_format(source->arena, "\"%s\" is there twice", key), error);
        }
    }
    return !member || member->kind == kind ||
           source_reject(source, member->start,
                         str_format(source->arena, "\"%s\" must be %s", key,
                                    kind == SPAN_OBJECT ? "an object" : "a list"),
                         error);
}

bool settings_parse(Arena *arena, const Agent *agent, const char *path, const char *bytes,
                    Settings *settings, Error *error)
{
    const char *text = utf8_skip_mark(bytes ? bytes : "");
    *settings = (Settings){agent,
                           path,
                           bytes,
                           {arena, path, text, DIALECTS[agent->kind].allows_comments, NULL},
                           false};
    JsonSource *source = &settings->source;
    if (!source_parse(source, error)) {
        return false;
    }
    const JsonSpan *root = source->root;
    if (root && root->kind != SPAN_OBJECT) {
        return source_reject(source, root->start, "the settings must be an object", error);
    }
    return check_member(source, root, "hooks", SPAN_OBJECT, error) &&
           check_member(source, span_member(root, "hooks"), agent->event, SPAN_ARRAY, error);
}

bool settings_read(Arena *arena, const Agent *agent, const char *path, Settings *settings,
                   Error *error)
{
    Text content = text_new(arena);
    if (file_read(path, LARGEST_FILE, &content, error)) {
        size_t line = 0;
        const char *fault = utf8_find_fault(text_string(&content), content.length, &line);
        return fault ? error_set(error, "%s:%zu: %s", path, line, fault)
                     : settings_parse(arena, agent, path, text_string(&content), settings, error);
    }
    if (errno != ENOENT) {
        return false;
    }
    return file_exists(path) ? error_set(error, "%s is a link to a file that is not there", path)
                             : settings_parse(arena, agent, path, NULL, settings, error);
}

static bool is_marked(const Settings *settings)
{
    return settings->bytes && settings->bytes != settings->source.text;
}

bool settings_has_bad_mark(const Settings *settings)
{
    return is_marked(settings) && !dialect_of(settings)->allows_mark;
}

/* Parses after every edit, so that a faulty one can never reach the file. */
static bool revise(Settings *settings, const char *text, Error *error)
{
    Arena *arena = settings->source.arena;
    const bool owns_extra = settings->owns_extra;
    const bool parsed = settings_parse(
        arena, settings->agent, settings->path,
        str_format(arena, "%s%s", is_marked(settings) ? UTF8_MARK : "", text), settings, error);
    settings->owns_extra = owns_extra;
    return parsed;
}

/* Unquotes the first word, and moves past it. */
static const char *take_word(Arena *arena, const char **command)
{
    Text word = text_new(arena);
    const char *at = *command;
    for (char quote = '\0'; *at && (quote || *at != ' '); at++) {
        if (*at == quote) {
            quote = '\0';
        } else if (!quote && (*at == '\'' || *at == '"')) {
            quote = *at;
        } else {
            at += *at == '\\' && quote != '\'' && at[1];
            text_add_char(&word, *at);
        }
    }
    *command = at;
    return text_string(&word);
}

/* NULL unless the hook is Bailiff's for this agent. */
static const char *program_of(const Settings *settings, const JsonSpan *hook, const char *self)
{
    Arena *arena = settings->source.arena;
    const char *rest = span_text(hook, "command");
    if (!rest) {
        return NULL;
    }
    const char *program = take_word(arena, &rest);
    const Strings words = strings_split(arena, rest, ' ');
    const Strings wanted = STRINGS(arena, "hook", settings->agent->name);
    const char *slash = strrchr(program, '/');
    const bool is_bailiff =
        str_equal(program, self) || str_starts_with(slash ? slash + 1 : program, "bailiff");
    return is_bailiff && strings_start_with(&words, &wanted) ? program : NULL;
}

static const JsonSpan *event_list(const Settings *settings)
{
    return span_member(span_member(settings->source.root, "hooks"), settings->agent->event);
}

static void collect_hooks(const Settings *settings, const JsonSpan *list, const char *self,
                          Hooks *own)
{
    for (size_t i = 0; list && i < list->children.count; i++) {
        if (program_of(settings, list->children.items[i], self)) {
            VECTOR_PUSH(settings->source.arena, own, list->children.items[i]);
        }
    }
}

static Hooks own_hooks(const Settings *settings, const char *self)
{
    Hooks own = {0};
    const JsonSpan *list = event_list(settings);
    if (dialect_of(settings)->is_flat) {
        collect_hooks(settings, list, self, &own);
        return own;
    }
    for (size_t i = 0; list && i < list->children.count; i++) {
        collect_hooks(settings, span_member(list->children.items[i], "hooks"), self, &own);
    }
    return own;
}

Strings settings_programs(const Settings *settings, const char *self)
{
    const Hooks own = own_hooks(settings, self);
    Strings programs = {0};
    for (size_t i = 0; i < own.count; i++) {
        strings_push(settings->source.arena, &programs, program_of(settings, own.items[i], self));
    }
    return programs;
}

const char *settings_disabled_by(const Settings *settings)
{
    const JsonSpan *root = settings->source.root;
    const AgentKind kind = settings->agent->kind;
    if (kind == AGENT_CLAUDE && str_equal(span_text(root, "disableAllHooks"), "true")) {
        return "disableAllHooks";
    }
    const char *enabled = span_text(span_member(root, "hooksConfig"), "enabled");
    return kind == AGENT_GEMINI && str_equal(enabled, "false") ? "hooksConfig.enabled" : NULL;
}

static const char *hook_command(const Settings *settings, const char *program)
{
    Arena *arena = settings->source.arena;
    return str_format(arena, "%s hook %s --deadline %d", escape_shell_word(arena, program),
                      settings->agent->name, DEADLINE_S);
}

/* Everything but the command. */
static bool is_well_placed(const Settings *settings, const JsonSpan *hook)
{
    const Dialect *dialect = dialect_of(settings);
    const JsonSpan *entry = dialect->is_flat ? hook : hook->parent->parent;
    return str_equal(span_text(entry, "matcher"), settings->agent->matcher) &&
           str_equal(span_text(hook, "timeout"),
                     str_format(settings->source.arena, "%d", dialect->timeout)) &&
           (dialect->is_flat ? str_equal(span_text(hook, "failClosed"), "true")
                             : str_equal(span_text(hook, "type"), "command"));
}

bool settings_is_current(const Settings *settings, const char *program)
{
    const Hooks own = own_hooks(settings, program);
    return own.count == 1 && is_well_placed(settings, own.items[0]) &&
           str_equal(span_text(own.items[0], "command"), hook_command(settings, program));
}

static json_t *list_of(Arena *arena, json_t *item)
{
    json_t *list = json_new_array(arena);
    json_push(arena, list, item);
    return list;
}

static json_t *new_entry(const Settings *settings, const char *program)
{
    Arena *arena = settings->source.arena;
    const Dialect *dialect = dialect_of(settings);
    json_t *entry = json_new_object(arena);
    json_t *hook = entry;
    json_put_string(arena, entry, "matcher", settings->agent->matcher);
    if (!dialect->is_flat) {
        hook = json_new_object(arena);
        json_put(arena, entry, "hooks", list_of(arena, hook));
        json_put_string(arena, hook, "type", "command");
    }
    json_put_string(arena, hook, "command", hook_command(settings, program));
    json_put_number(arena, hook, "timeout", dialect->timeout);
    if (dialect->is_flat) {
        json_put_bool(arena, hook, "failClosed", true);
    }
    return entry;
}

static const char *with_entry(const Settings *settings, json_t *entry)
{
    const JsonSource *source = &settings->source;
    const JsonSpan *list = event_list(settings);
    if (list) {
        return source_append(source, list, NULL, entry);
    }
    const JsonSpan *hooks = span_member(source->root, "hooks");
    if (hooks) {
        return source_append(source, hooks, settings->agent->event, list_of(source->arena, entry));
    }
    json_t *events = json_new_object(source->arena);
    json_put(source->arena, events, settings->agent->event, list_of(source->arena, entry));
    return source_append(source, source->root, "hooks", events);
}

/* The hook, or the outermost thing that is only there to hold it. */
static const JsonSpan *whole_of(const Settings *settings, const JsonSpan *hook)
{
    const JsonSpan *span = hook;
    if (!dialect_of(settings)->is_flat) {
        if (hook->parent->children.count > 1) {
            return hook;
        }
        span = hook->parent->parent;
    }
    while (span->parent->parent && span->parent->children.count == 1) {
        const JsonSpan *holder = span->parent;
        const char *before = holder->start + 1 + strspn(holder->start + 1, " \t\r\n");
        const char *after = span->end + strspn(span->end, " \t\r\n");
        if (before != span->lead || after != holder->end - 1) {
            break; /* it holds a comment too */
        }
        span = holder;
    }
    return span;
}

static bool remove_hooks(Settings *settings, const char *self, Error *error)
{
    for (Hooks own; (own = own_hooks(settings, self)).count;) {
        const JsonSpan *whole = whole_of(settings, own.items[0]);
        if (!revise(settings, source_remove(&settings->source, whole), error)) {
            return false;
        }
    }
    return true;
}

/* Gives the file what its agent needs before any hook counts. */
static bool prepare(Settings *settings, Error *error)
{
    const JsonSource *source = &settings->source;
    if (settings_has_bad_mark(settings)) {
        settings->bytes = source->text;
    }
    const char *gap = !*source->text || str_ends_with(source->text, "\n") ? "" : "\n";
    if (!source->root &&
        !revise(settings, str_format(source->arena, "%s%s{}\n", source->text, gap), error)) {
        return false;
    }
    if (!dialect_of(settings)->is_flat || span_member(source->root, "version")) {
        return true;
    }
    json_t *version = json_integer(1);
    if (!version) {
        arena_exhausted(source->arena);
    }
    return revise(settings, source_append(source, source->root, "version", version), error);
}

static bool put_hook(Settings *settings, const char *program, Error *error)
{
    if (settings_is_current(settings, program)) {
        return true;
    }
    const Hooks own = own_hooks(settings, program);
    if (own.count == 1 && is_well_placed(settings, own.items[0])) {
        const char *command = hook_command(settings, program);
        json_t *value = json_new_bytes(settings->source.arena, command, strlen(command));
        const JsonSpan *stale = span_member(own.items[0], "command");
        return revise(settings, source_replace(&settings->source, stale, value), error);
    }
    return remove_hooks(settings, program, error) &&
           revise(settings, with_entry(settings, new_entry(settings, program)), error);
}

const char *settings_missing_extra(const Settings *settings)
{
    const char *key = dialect_of(settings)->extra_key;
    return key && !span_member(settings->source.root, key) ? key : NULL;
}

static bool put_extra(Settings *settings, Error *error)
{
    const char *key = settings_missing_extra(settings);
    if (!key) {
        return true;
    }
    json_t *value = json_loads(dialect_of(settings)->extra_value, JSON_DECODE_ANY, NULL);
    if (!value) {
        arena_exhausted(settings->source.arena);
    }
    settings->owns_extra = true;
    return revise(settings, source_append(&settings->source, settings->source.root, key, value),
                  error);
}

/* A value that the owner has changed is the owner's. */
static bool remove_extra(Settings *settings, Error *error)
{
    const Dialect *dialect = dialect_of(settings);
    const JsonSpan *extra =
        settings->owns_extra ? span_member(settings->source.root, dialect->extra_key) : NULL;
    if (!extra) {
        return true;
    }
    json_auto_t *ours = json_loads(dialect->extra_value, JSON_DECODE_ANY, NULL);
    json_auto_t *found =
        json_loadb(extra->start, (size_t)(extra->end - extra->start), JSON_DECODE_ANY, NULL);
    return !json_equal(ours, found) ||
           revise(settings, source_remove(&settings->source, extra), error);
}

const char *settings_split_extra(const Settings *settings, const char *bytes, const char **member)
{
    Arena *arena = settings->source.arena;
    const Dialect *dialect = dialect_of(settings);
    Settings split;
    Error unsplit;
    *member = NULL;
    if (!bytes || !dialect->extra_key ||
        !settings_parse(arena, settings->agent, settings->path, bytes, &split, &unsplit)) {
        return bytes;
    }
    split.owns_extra = true;
    if (!remove_extra(&split, &unsplit) || str_equal(split.bytes, bytes)) {
        return bytes;
    }
    *member = str_format(arena, "\"%s\": %s", dialect->extra_key, dialect->extra_value);
    return split.bytes;
}

bool settings_connect(Settings *settings, const char *program, Error *error)
{
    return prepare(settings, error) && put_hook(settings, program, error) &&
           put_extra(settings, error);
}

bool settings_disconnect(Settings *settings, const char *self, Error *error)
{
    if (own_hooks(settings, self).count == 0) {
        return true;
    }
    Settings bare;
    if (!remove_extra(settings, error) || !remove_hooks(settings, self, error) ||
        !settings_parse(settings->source.arena, settings->agent, settings->path, NULL, &bare,
                        error) ||
        !prepare(&bare, error)) {
        return false;
    }
    if (str_equal(settings->bytes, bare.bytes)) {
        settings->bytes = NULL;
    }
    return true;
}
