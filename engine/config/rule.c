#include "engine/config/rule.h"

#include "engine/base/escape.h"
#include "engine/base/utf8.h"
#include "engine/config/lists.h"

#include <string.h>

enum { HIGHEST_PRIORITY = 1000000 };

const char *const ACTION_NAMES[] = {"allow", "sandbox", "ask", "escalate", "deny", NULL};

static bool read_prefix(Arena *arena, const DocNode *node, Strings *prefix, Error *error)
{
    /* `prefix: git push` means two words: as one, it would silently match nothing. */
    if (doc_kind(node) == DOC_SCALAR) {
        *prefix = strings_split(arena, doc_text(node), ' ');
        return !prefix->count || !strpbrk(prefix->items[0], ",\t") ||
               doc_fail(node, error, "prefix: write the words of '%.200s' as a list, [a, b]",
                        doc_text(node));
    }
    if (!doc_strings(arena, node, prefix, error)) {
        return false;
    }
    if (prefix->count && prefix->items[0][0] != '/' && strchr(prefix->items[0], ' ')) {
        return doc_fail(node, error, "prefix: put commas between the words of '%.200s'",
                        prefix->items[0]);
    }
    return true;
}

/* Pasted from a web page, such a pattern looks right and matches nothing. */
static bool check_pasted(const DocNode *node, const char *pattern, Error *error)
{
    if (utf8_has_odd_space(pattern)) {
        return doc_fail(node, error, "the pattern holds " ODD_SPACE_CAUSE);
    }
    return !starts_with_curly_quote(pattern) ||
           doc_fail(node, error, "the pattern is in curly quotes; use straight ones");
}

static bool read_pattern(Arena *arena, const DocNode *node, Rule *rule, Error *error)
{
    if (!read_prefix(arena, doc_field(node, "prefix"), &rule->prefix, error) ||
        !doc_string(doc_field(node, "glob"), &rule->glob, error) ||
        !doc_string(doc_field(node, "regex"), &rule->regex, error)) {
        return false;
    }
    if ((rule->prefix.count != 0) + (rule->glob != NULL) + (rule->regex != NULL) != 1) {
        return doc_fail(node, error, "a rule needs exactly one of prefix, glob and regex");
    }
    const char *pattern = rule->glob ? rule->glob : rule->regex;
    if (!check_pasted(node, pattern ? pattern : strings_join(arena, &rule->prefix, " "), error)) {
        return false;
    }
    if (rule->regex) {
        rule->compiled = regex_compile(arena, rule->regex, error);
        if (!rule->compiled) {
            return doc_fail(doc_field(node, "regex"), error, "regex: %s", error->message);
        }
    }
    return true;
}

/* Read as no condition at all, an empty one would widen the rule. */
static bool read_condition(Arena *arena, const DocNode *node, Rule *rule, Error *error)
{
    const DocNode *when = doc_field(node, "when");
    if (!doc_string(when, &rule->when, error)) {
        return false;
    }
    rule->when = rule->when ? str_trim(arena, rule->when) : NULL;
    if (when && (!rule->when || !*rule->when)) {
        return doc_fail(when, error, "when: the condition is empty");
    }
    return true;
}

static bool read_action(const DocNode *node, Rule *rule, Error *error)
{
    int action = -1;
    if (!doc_choice(doc_field(node, "action"), ACTION_NAMES, &action, error)) {
        return false;
    }
    if (action < 0) {
        return doc_fail(node, error,
                        "a rule needs an action: allow, sandbox, ask, escalate or deny");
    }
    rule->action = (RuleAction)action;
    return doc_integer(doc_field(node, "priority"), -HIGHEST_PRIORITY, HIGHEST_PRIORITY,
                       &rule->priority, error) &&
           doc_string(doc_field(node, "message"), &rule->message, error) &&
           doc_expect_value(doc_field(node, "backend"), error) &&
           doc_string(doc_field(node, "backend"), &rule->backend, error) &&
           doc_bool(doc_field(node, "dangerous"), &rule->dangerous, error);
}

static bool read_access(Arena *arena, const DocNode *node, Rule *rule, Error *error)
{
    return list_of_paths(arena, doc_field(node, "read"), &rule->read, error) &&
           list_of_paths(arena, doc_field(node, "write"), &rule->write, error) &&
           list_of_addresses(arena, doc_field(node, "net"), &rule->net, error) &&
           list_of_variables(arena, doc_field(node, "env"), &rule->env, error) &&
           list_of_paths(arena, doc_field(node, "socket"), &rule->socket, error) &&
           list_of_ports(arena, doc_field(node, "listen"), &rule->listen, error);
}

static bool read_path_rule(Arena *arena, const DocNode *node, Rule *rule, Error *error)
{
    static const char *const FIELDS[] = {"path", "only_writes", "action", "message", NULL};
    Strings paths = {0};
    if (!doc_expect_fields(node, FIELDS, error) || !read_action(node, rule, error) ||
        !list_of_paths(arena, doc_field(node, "path"), &paths, error) ||
        !doc_bool(doc_field(node, "only_writes"), &rule->only_writes, error)) {
        return false;
    }
    if (paths.count != 1 || (rule->action != ACTION_DENY && rule->action != ACTION_ASK)) {
        return doc_fail(node, error, "a rule about files needs one path, and deny or ask");
    }
    rule->path = paths.items[0];
    return true;
}

static bool read_command_rule(Arena *arena, const DocNode *node, Rule *rule, Error *error)
{
    static const char *const FIELDS[] = {
        "prefix", "glob", "regex", "action", "priority", "message", "dangerous", "read",
        "write",  "net",  "env",   "socket", "listen",   "when",    "backend",   NULL};
    return doc_expect_fields(node, FIELDS, error) && read_pattern(arena, node, rule, error) &&
           read_condition(arena, node, rule, error) && read_action(node, rule, error) &&
           read_access(arena, node, rule, error);
}

bool rules_read(Arena *arena, const DocNode *list, Rules *rules, Error *error)
{
    for (size_t i = 0; i < doc_item_count(list); i++) {
        const DocNode *node = doc_item(list, i);
        Rule rule = {.origin = node};
        if (!(doc_field(node, "path") ? read_path_rule : read_command_rule)(arena, node, &rule,
                                                                            error)) {
            return false;
        }
        VECTOR_PUSH(arena, rules, rule);
    }
    return true;
}

bool rule_permits(const Rule *rule)
{
    return rule && rule->action <= ACTION_SANDBOX;
}

static const char *pattern_identity(Arena *arena, const Rule *rule)
{
    const char *action = ACTION_NAMES[rule->action];
    if (rule->path) {
        return str_format(arena, "%s %s %s", action, rule->only_writes ? "writing" : "path",
                          rule->path);
    }
    if (rule->glob) {
        return str_format(arena, "%s glob %s", action, rule->glob);
    }
    if (rule->regex) {
        return str_format(arena, "%s regex %s", action, rule->regex);
    }
    return str_format(arena, "%s prefix %s", action, escape_shell_words(arena, &rule->prefix));
}

const char *rule_identity(Arena *arena, const Rule *rule)
{
    const char *pattern = pattern_identity(arena, rule);
    return rule->when ? str_format(arena, "%s, when %s", pattern, rule->when) : pattern;
}

const char *rule_citation(Arena *arena, const Rule *rule)
{
    return rule->citation ? rule->citation
                          : str_format(arena, "rule %s:%u (%s)", doc_file(rule->origin),
                                       rule->origin->line, rule_identity(arena, rule));
}
