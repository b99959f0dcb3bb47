/* The `permissions` of a Claude Code settings file. */
#include "engine/policy/import.h"

#include "engine/base/json.h"
#include "engine/shell/shell.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Host *host;
    Import *import;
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
    if (str_index(EVERYTHING, written) >= 0) {
        return add_command_rule(importer, "*", action);
    }
    if (str_equal(tool, "Bash")) {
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

static void add_permissions(const Importer *importer, json_t *permissions)
{
    Arena *arena = importer->arena;
    for (void *at = json_object_iter(permissions); at;
         at = json_object_iter_next(permissions, at)) {
        const char *key = json_object_iter_key(at);
        const int action = str_index(ACTION_NAMES, key);
        if (action == ACTION_ALLOW || action == ACTION_ASK || action == ACTION_DENY) {
            add_list(importer, json_object_iter_value(at), (RuleAction)action);
        } else {
            strings_push(arena, &importer->import->left_out,
                         str_format(arena, "permissions.%s: it is not allow, ask or deny", key));
        }
    }
}

bool import_claude(Arena *arena, const Host *host, const char *file, const char *text,
                   Import *import, Error *error)
{
    json_error_t problem;
    json_t *settings = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!settings) {
        return error_set(error, "%s:%d: not JSON: %s", file, problem.line, problem.text);
    }
    json_t *permissions = json_object_get(settings, "permissions");
    const bool found = json_is_object(permissions);
    if (found) {
        add_permissions(&(Importer){arena, host, import}, permissions);
    }
    json_decref(settings);
    return found || error_set(error, "%s has no \"permissions\" object", file);
}
