/* The `permissions` of a Claude Code settings file. */
#include "tui/agent/import/import.h"

#include "engine/base/utf8.h"
#include "engine/formats/doc_value.h"
#include "engine/formats/json.h"
#include "engine/shell/shell.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Host *host;
    const char *file;
    const char *text;
    Import *import;
    Error *error;
} Importer;

/* The words of a pattern that is one simple command, with no wildcard left in doubt. */
static const char *read_words(const Importer *importer, const char *pattern, Strings *words)
{
    const ShellContext context = {.home = importer->host->home, .directory_unknown = true};
    const ShellScript script = shell_read(importer->arena, pattern, &context);
    if (script.status != SHELL_OK) {
        return "it is not a whole command";
    }
    if (script.commands.count != 1 || !script.plain) {
        return "a rule matches one simple command, without operators, redirections or assignments";
    }
    const ShellWords *found = &script.commands.items[0].words;
    for (size_t i = 0; i < found->count; i++) {
        if (found->items[i].kind != WORD_LITERAL && found->items[i].kind != WORD_GLOB) {
            return "it holds a variable";
        }
        strings_push(importer->arena, words, found->items[i].text);
    }
    return NULL;
}

/* In Claude Code's patterns only * is special. */
static const char *to_glob(Arena *arena, const char *pattern, bool takes_more)
{
    Text glob = text_new(arena);
    for (; *pattern; pattern++) {
        text_add(&glob, strchr("?[\\", *pattern) ? "\\" : "");
        text_add_char(&glob, *pattern);
    }
    text_add(&glob, takes_more ? " *" : "");
    return text_string(&glob);
}

/* Each of these returns why the rule cannot be carried over, or NULL. */
static const char *add_command_rule(const Importer *importer, const char *pattern,
                                    RuleAction action)
{
    Arena *arena = importer->arena;
    const bool takes_more = str_ends_with(pattern, ":*") || str_ends_with(pattern, " *");
    const char *start = str_copy_n(arena, pattern, strlen(pattern) - (takes_more ? 2 : 0));
    Strings words = {0};
    const char *problem = read_words(importer, start, &words);
    if (problem) {
        return problem;
    }
    const char *joined = strings_join(arena, &words, " ");
    if (takes_more && !strchr(joined, '*') && !strchr(words.items[0], ' ')) {
        import_add(arena, importer->import, (Rule){.action = action, .prefix = words});
    } else {
        import_add(arena, importer->import,
                   (Rule){.action = action, .glob = to_glob(arena, joined, takes_more)});
    }
    return NULL;
}

static const char *add_rule(const Importer *importer, const char *written, RuleAction action)
{
    static const char *const FILE_TOOLS[] = {"Read", "Edit", "Write", "Glob", "Grep", NULL};
    static const char *const EVERYTHING[] = {"Bash", "Bash()", "Bash(*)", "Bash(:*)", NULL};
    Arena *arena = importer->arena;
    const char *tool = str_copy_n(arena, written, strcspn(written, "("));
    if (doc_name_index(EVERYTHING, written) >= 0) {
        return add_command_rule(importer, "*", action);
    }
    if (doc_same_name(tool, "Bash")) {
        const char *inside = written + strlen("Bash(");
        return str_ends_with(inside, ")")
                   ? add_command_rule(importer, str_copy_n(arena, inside, strlen(inside) - 1),
                                      action)
                   : "its closing parenthesis is missing";
    }
    if (str_index(FILE_TOOLS, tool) >= 0) {
        return "it is about files; paths.deny and paths.allow in config.yaml take globs";
    }
    return str_equal(tool, "WebFetch") ? "it is about hosts; see network.allow in config.yaml"
                                       : "it is not about shell commands";
}

static void add_list(const Importer *importer, json_t *list, RuleAction action)
{
    Arena *arena = importer->arena;
    const size_t count = json_is_array(list) ? json_array_size(list) : !json_is_null(list);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(list) ? json_array_get(list, i) : list;
        const char *written = json_as_string(arena, item);
        const char *problem =
            written ? add_rule(importer, str_trim(arena, written), action) : "it is not text";
        if (problem) {
            strings_push(arena, &importer->import->left_out,
                         str_format(arena, "%s %s: %s", ACTION_NAMES[action],
                                    written ? written : json_line(arena, item), problem));
        }
    }
}

/* Jansson keeps no positions, so the line is that of the first key of this spelling. */
static bool reject_key(const Importer *importer, const char *key, const char *cause)
{
    const char *found = strstr(importer->text, str_format(importer->arena, "\"%s\"", key));
    size_t line = 1;
    for (const char *at = importer->text; found && at < found; at++) {
        line += *at == '\n';
    }
    return error_set(importer->error, "%s:%zu: the key '%.200s' %s", importer->file, line, key,
                     cause);
}

/* Sets `member` to the one with that name in any letter case, or to NULL. */
static bool find_member(const Importer *importer, json_t *object, const char *name, json_t **member)
{
    *member = NULL;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        if (doc_same_name(json_object_iter_key(at), name)) {
            if (*member) {
                return reject_key(importer, json_object_iter_key(at), "is already set");
            }
            *member = json_object_iter_value(at);
        }
    }
    return true;
}

/* Without a misspelt deny list, the allows would be imported alone. */
static bool add_permissions(const Importer *importer, json_t *permissions)
{
    static const char *const LISTS[] = {"allow", "ask", "deny", NULL};
    static const RuleAction ACTIONS[] = {ACTION_ALLOW, ACTION_ASK, ACTION_DENY};
    Arena *arena = importer->arena;
    for (void *at = json_object_iter(permissions); at;
         at = json_object_iter_next(permissions, at)) {
        const char *key = json_object_iter_key(at);
        const int index = doc_name_index(LISTS, key);
        const char *meant = str_nearest(LISTS, key);
        json_t *list = NULL;
        if (index >= 0) {
            if (!find_member(importer, permissions, key, &list)) {
                return false;
            }
            add_list(importer, list, ACTIONS[index]);
        } else if (meant) {
            return reject_key(importer, key,
                              str_format(arena, "is unknown; did you mean '%s'?", meant));
        } else {
            strings_push(arena, &importer->import->left_out,
                         str_format(arena, "permissions.%s: it is not allow, ask or deny", key));
        }
    }
    return true;
}

static const char *syntax_cause(const char *text, const json_error_t *problem)
{
    if (!text[strspn(text, " \t\r\n")]) {
        return "the file is empty";
    }
    if (str_ends_with(problem->text, "near '/'") || str_ends_with(problem->text, "near '#'")) {
        return "a comment, which Claude Code's settings cannot hold";
    }
    if (str_equal(problem->text, "string or '}' expected near '}'") ||
        str_equal(problem->text, "unexpected token near ']'")) {
        return "a comma with nothing after it";
    }
    return utf8_has_odd_space(problem->text) ? ODD_SPACE_CAUSE : problem->text;
}

bool import_claude(Arena *arena, const Host *host, const char *file, const char *text,
                   Import *import, Error *error)
{
    const Importer importer = {arena, host, file, text, import, error};
    json_error_t problem;
    json_auto_t *settings = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!settings) {
        return error_set(error, "%s:%d: not JSON: %s", file, problem.line,
                         syntax_cause(text, &problem));
    }
    json_t *permissions = NULL;
    if (!find_member(&importer, settings, "permissions", &permissions)) {
        return false;
    }
    return json_is_object(permissions)
               ? add_permissions(&importer, permissions)
               : error_set(error, "%s:1: it has no \"permissions\" object", file);
}
