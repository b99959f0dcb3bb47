/* The prefix_rule() calls of a Codex rules file. */
#include "tui/agent/import/import.h"

#include "engine/formats/doc_value.h"
#include "tui/agent/import/starlark.h"

#include <string.h>

enum { MOST_PREFIXES = 256, MOST_WORDS = 64, MOST_RULES = 10000 };

typedef enum { PATTERN, DECISION, JUSTIFICATION, MATCH, NOT_MATCH, ARGUMENT_COUNT } Argument;

static const char *const ARGUMENT_NAMES[] = {"pattern", "decision",  "justification",
                                             "match",   "not_match", NULL};

static size_t choice_count(const StarlarkValue *token)
{
    return token->text ? 1 : token->items.count;
}

/* How many prefixes the pattern's alternatives come to; 0 when it is malformed. */
static size_t count_prefixes(const StarlarkValue *pattern)
{
    size_t count = pattern && pattern->items.count && pattern->items.count <= MOST_WORDS;
    for (size_t i = 0; count && count <= MOST_PREFIXES && i < pattern->items.count; i++) {
        const StarlarkValue *token = &pattern->items.items[i];
        count *= choice_count(token);
        for (size_t choice = 0; choice < token->items.count; choice++) {
            count = token->items.items[choice].text ? count : 0;
        }
    }
    return count;
}

static Strings nth_prefix(Arena *arena, const StarlarkValue *pattern, size_t number)
{
    Strings prefix = {0};
    for (size_t i = 0; i < pattern->items.count; i++) {
        const StarlarkValue *token = &pattern->items.items[i];
        const size_t choices = token->items.count;
        strings_push(arena, &prefix,
                     choices ? token->items.items[number % choices].text : token->text);
        number /= choices ? choices : 1;
    }
    return prefix;
}

static bool sort_arguments(const StarlarkValue *given, const StarlarkValue **arguments)
{
    for (size_t i = 0; i < given->items.count; i++) {
        const StarlarkValue *value = &given->items.items[i];
        const int place = value->name ? doc_name_index(ARGUMENT_NAMES, value->name) : (int)i;
        if (place < 0 || place >= ARGUMENT_COUNT || arguments[place]) {
            return false;
        }
        arguments[place] = value;
    }
    return true;
}

/* Each of these returns why the statement cannot be carried over, or NULL. */
static const char *add_prefix_rule(Arena *arena, const StarlarkValue *given, const char *place,
                                   Import *import)
{
    static const char *const DECISIONS[] = {"allow", "prompt", "forbidden", NULL};
    static const RuleAction ACTIONS[] = {ACTION_ALLOW, ACTION_ASK, ACTION_DENY};
    const StarlarkValue *arguments[ARGUMENT_COUNT] = {0};
    if (!sort_arguments(given, arguments)) {
        return "it has an unknown or repeated argument";
    }
    const int decision =
        arguments[DECISION] ? doc_name_index(DECISIONS, arguments[DECISION]->text) : 0;
    const size_t count = count_prefixes(arguments[PATTERN]);
    if (decision < 0) {
        return "its decision is not allow, prompt or forbidden";
    }
    if (!arguments[PATTERN] || count == 0) {
        return "its pattern is not a list of words and of lists of words";
    }
    if (count > MOST_PREFIXES || import->rules.count + count > MOST_RULES) {
        return "its alternatives come to too many rules";
    }
    Rule rule = {.action = ACTIONS[decision],
                 .message = arguments[JUSTIFICATION] ? arguments[JUSTIFICATION]->text : NULL};
    for (size_t i = 0; i < count; i++) {
        rule.prefix = nth_prefix(arena, arguments[PATTERN], i);
        rule.citation = str_format(arena, "Codex's rule %s \"%s\" in %s", DECISIONS[decision],
                                   strings_join(arena, &rule.prefix, " "), place);
        import_add(arena, import, rule);
    }
    return NULL;
}

static const char *add_statement(Arena *arena, const StarlarkStatement *statement,
                                 const char *place, Import *import)
{
    if (!statement->function) {
        return "only calls whose arguments are plain strings and lists are read";
    }
    if (str_equal(statement->function, "host_executable")) {
        return "Bailiff decides for itself which paths are the real program";
    }
    return doc_same_name(statement->function, "prefix_rule")
               ? add_prefix_rule(arena, &statement->arguments, place, import)
               : "it is not a prefix_rule";
}

bool import_codex(Arena *arena, const char *file, const char *text, Import *import, Error *error)
{
    StarlarkStatements statements = {0};
    if (!starlark_read(arena, file, text, &statements, error)) {
        return false;
    }
    bool has_call = statements.count == 0;
    for (size_t i = 0; i < statements.count; i++) {
        const StarlarkStatement *statement = &statements.items[i];
        const char *place = str_format(arena, "%s:%zu", file, statement->line);
        const char *problem = add_statement(arena, statement, place, import);
        if (problem && !import->unread && !str_equal(statement->function, "host_executable")) {
            import->unread = place;
        }
        has_call = has_call || statement->function;
        if (problem) {
            strings_push(arena, &import->left_out,
                         str_format(arena, "line %zu, %.80s: %s", statement->line,
                                    statement->source, problem));
        }
    }
    return has_call || import->for_one_call || strstr(text, "prefix_rule") ||
           error_set(error, "%s is neither a Claude Code settings file nor a Codex rules file",
                     file);
}
