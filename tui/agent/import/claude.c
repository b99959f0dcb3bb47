/* The `permissions` of a Claude Code settings file. */
#include "tui/agent/import/import.h"

#include "engine/base/path.h"
#include "engine/base/utf8.h"
#include "engine/formats/doc_value.h"
#include "engine/formats/json.h"
#include "engine/shell/shell.h"

#include <fnmatch.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Host *host;
    const ClaudeAnchors *anchors;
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

/* Pasted from a web page, a rule looks right and would match nothing. */
static const char *with_plain_spaces(Arena *arena, const char *pattern)
{
    Text plain = text_new(arena);
    while (*pattern) {
        const size_t odd = utf8_odd_space_size(pattern);
        text_add_bytes(&plain, odd ? " " : pattern, 1);
        pattern += odd ? odd : 1;
    }
    return text_string(&plain);
}

static void add_globs(const Importer *importer, const char *start, bool takes_more,
                      RuleAction action)
{
    Arena *arena = importer->arena;
    import_add(arena, importer->import,
               (Rule){.action = action, .glob = to_glob(arena, start, takes_more)});
    if (takes_more && action != ACTION_ALLOW) { /* the more may be nothing */
        import_add(arena, importer->import,
                   (Rule){.action = action, .glob = to_glob(arena, start, false)});
    }
}

/* Each of these returns why the rule cannot be carried over, or NULL. */
static const char *add_command_rule(const Importer *importer, const char *pattern,
                                    RuleAction action)
{
    Arena *arena = importer->arena;
    const bool takes_more = str_ends_with(pattern, ":*") || str_ends_with(pattern, " *");
    const char *start = str_copy_n(arena, pattern, strlen(pattern) - (takes_more ? 2 : 0));
    if (utf8_has_odd_space(pattern) && importer->import->for_one_call) {
        return add_command_rule(importer, with_plain_spaces(arena, pattern), action);
    }
    Strings words = {0};
    const char *problem = read_words(importer, start, &words);
    const char *joined = strings_join(arena, &words, " ");
    /* An agent's own rules are also matched against the text of the line. */
    if (importer->import->for_one_call && (problem || !str_equal(joined, start))) {
        add_globs(importer, start, takes_more, action);
    }
    if (problem) {
        return problem;
    }
    if (takes_more && !strchr(joined, '*') && !strchr(words.items[0], ' ')) {
        import_add(arena, importer->import, (Rule){.action = action, .prefix = words});
    } else {
        add_globs(importer, joined, takes_more, action);
    }
    return NULL;
}

static const char *add_shell_rule(const Importer *importer, const char *pattern, RuleAction action)
{
    static const char *const EVERYTHING[] = {"", "*", ":*", NULL};
    static const char *const PARAMETERS[] = {"description", "timeout", "run_in_background",
                                             "dangerouslyDisableSandbox", NULL};
    Arena *arena = importer->arena;
    if (str_index(EVERYTHING, pattern) >= 0) {
        return add_command_rule(importer, "*", action);
    }
    const char *colon = strchr(pattern, ':');
    const char *name =
        colon ? str_trim(arena, str_copy_n(arena, pattern, (size_t)(colon - pattern))) : NULL;
    /* `timeout:*` and `command:*` are about the programs of those names. */
    if (name && str_index(PARAMETERS, name) >= 0 && !str_equal(pattern, "timeout:*")) {
        return "it is about a parameter of the tool, and could never match a command";
    }
    if (str_equal(name, "command") && !str_equal(colon, ":*")) {
        return "it could never match; write the command without 'command:'";
    }
    if (strstr(pattern, ":* ") && !importer->import->for_one_call) {
        return "it could never match, since :* has its meaning only at the end";
    }
    return add_command_rule(importer, pattern, action);
}

/* The patterns are those of .gitignore. A glob of Bailiff's covers all below what it matches. */
static const char *to_path(const Importer *importer, const char *pattern)
{
    Arena *arena = importer->arena;
    const char *anchor = importer->anchors->relative;
    if (*pattern == '/') {
        anchor = pattern[1] == '/' ? "/" : importer->anchors->rooted;
    } else if (path_within("~", pattern)) {
        anchor = "~";
        pattern++;
    }
    Strings names = strings_split(arena, pattern, '/');
    if (names.count && str_equal(names.items[0], ".")) {
        names = (Strings){names.items + 1, names.count - 1, 0};
    }
    while (names.count && str_equal(names.items[names.count - 1], "**")) {
        names.count--;
    }
    const bool at_any_depth = *pattern != '/' && names.count == 1;
    const char *start = at_any_depth ? path_join(arena, anchor, "**") : anchor;
    return names.count ? path_join(arena, start, strings_join(arena, &names, "/")) : anchor;
}

static const char *add_file_rule(const Importer *importer, const char *tool, const char *pattern,
                                 RuleAction action)
{
    const bool only_writes = doc_same_name(tool, "Edit");
    if (action == ACTION_ALLOW) {
        return "it allows files; see paths.allow in config.yaml";
    }
    if (!*pattern) {
        return "it switches off one of the agent's own tools, and names no file";
    }
    if (!only_writes && !doc_same_name(tool, "Read")) {
        return "it could never match, since Claude Code takes paths only in Read(...) and "
               "Edit(...)";
    }
    if (*pattern == '!') {
        return "it makes an exception, which a rule about files cannot have";
    }
    import_add(
        importer->arena, importer->import,
        (Rule){.action = action, .path = to_path(importer, pattern), .only_writes = only_writes});
    return NULL;
}

static const char *add_rule(const Importer *importer, const char *written, RuleAction action)
{
    static const char *const FILE_TOOLS[] = {"Read",         "Edit", "Write", "MultiEdit",
                                             "NotebookEdit", "Glob", "Grep",  NULL};
    Arena *arena = importer->arena;
    const char *open = written + strcspn(written, "(");
    const char *tool = str_trim(arena, str_copy_n(arena, written, (size_t)(open - written)));
    if (*open && !str_ends_with(open, ")")) {
        return "its closing parenthesis is missing";
    }
    const char *pattern =
        *open ? str_trim(arena, str_copy_n(arena, open + 1, strlen(open) - 2)) : "";
    if (doc_same_name(tool, "Bash") ||
        (action != ACTION_ALLOW && !*pattern && fnmatch(tool, "Bash", 0) == 0)) {
        return add_shell_rule(importer, pattern, action);
    }
    if (doc_name_index(FILE_TOOLS, tool) >= 0) {
        return add_file_rule(importer, tool, pattern, action);
    }
    return str_equal(tool, "WebFetch") ? "it is about hosts; see network.allow in config.yaml"
                                       : "it is not about shell commands";
}

const char *import_claude_rule(Arena *arena, const Host *host, const ClaudeAnchors *anchors,
                               const char *written, RuleAction action, Import *import)
{
    const Importer importer = {.arena = arena, .host = host, .anchors = anchors, .import = import};
    return add_rule(&importer, str_trim(arena, written), action);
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

/* In a project's settings `/x` starts at the project, and in any other file beside that file. */
static ClaudeAnchors anchors_of(Arena *arena, const Host *host, const char *file)
{
    const char *directory =
        path_parent(arena, path_normalise(arena, path_join(arena, host->cwd, file)));
    const char *above = path_parent(arena, directory);
    const bool is_projects =
        str_equal(path_name(directory), ".claude") && !str_equal(above, host->home);
    return (ClaudeAnchors){"${WORKSPACE}",
                           path_escape_glob(arena, is_projects ? above : directory)};
}

bool import_claude(Arena *arena, const Host *host, const char *file, const char *text,
                   Import *import, Error *error)
{
    const ClaudeAnchors anchors = anchors_of(arena, host, file);
    const Importer importer = {arena, host, &anchors, file, text, import, error};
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
