#include "engine/config/needle.h"

#include "engine/base/text.h"

#include <string.h>

/* Collects runs of literal characters, and keeps the longest. */
typedef struct {
    Text run;
    const char *longest;
} Runs;

static void end_run(Runs *runs)
{
    if (runs->run.length > strlen(runs->longest)) {
        runs->longest = str_copy(runs->run.arena, text_string(&runs->run));
    }
    text_truncate(&runs->run, 0);
}

static const char *glob_needle(Arena *arena, const char *glob)
{
    Runs runs = {text_new(arena), ""};
    for (const char *at = glob; *at && *at != '[' && *at != '\\'; at++) {
        if (*at == '*' || *at == '?') {
            end_run(&runs);
        } else {
            text_add_char(&runs.run, *at);
        }
    }
    end_run(&runs);
    return runs.longest;
}

static bool is_among(char character, const char *set)
{
    return character && strchr(set, character);
}

static bool escapes_literal(const char *at)
{
    return at[0] == '\\' && is_among(at[1], " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~");
}

/* Other escapes take in what follows them, as \x41 and \Q do. */
static const char *skip_escape(const char *at)
{
    return escapes_literal(at) || is_among(at[1], "AbBdDhnrsStwWzZ") ? at + 2 : NULL;
}

static const char *skip_class(const char *at)
{
    at += at[1] == '^' ? 2 : 1;
    at += *at == ']' ? 1 : 0;
    while (at && *at && *at != ']' && *at != '[') {
        at = *at == '\\' ? skip_escape(at) : at + 1;
    }
    return at && *at == ']' ? at + 1 : NULL;
}

/* What follows the regex's element at `at`; NULL if that could change how the rest is read. */
static const char *skip_element(const char *at)
{
    switch (*at) {
    case '\\':
        return skip_escape(at);
    case '[':
        return skip_class(at);
    case '{':
        at += 1 + strspn(at + 1, "0123456789, \t");
        return *at == '}' ? at + 1 : at;
    case '(':
        return at[1] == '*' || (at[1] == '?' && !is_among(at[2], ":=!<")) ? NULL : at + 1;
    default:
        return at + 1;
    }
}

/* Only what stands outside every group, and is not repeated, is certain. */
static const char *regex_needle(Arena *arena, const char *regex)
{
    static const char CASELESS[] = "(?i)";
    Runs runs = {text_new(arena), ""};
    size_t depth = 0;
    const char *at = regex + (str_starts_with(regex, CASELESS) ? strlen(CASELESS) : 0);
    while (*at) {
        const char *next = skip_element(at);
        if (!next || (*at == '|' && depth == 0)) {
            return "";
        }
        const bool is_literal = escapes_literal(at) || !is_among(*at, "\\[(){^$.?*+");
        if (depth == 0 && is_literal && !is_among(*next, "?*+{")) {
            text_add_char(&runs.run, next[-1]);
        } else {
            end_run(&runs);
        }
        depth += *at == '(' ? 1 : 0;
        depth -= *at == ')' ? 1 : 0;
        at = next;
    }
    end_run(&runs);
    return runs.longest;
}

static const char *literal_of(Arena *arena, const Rule *rule)
{
    if (rule->glob) {
        return glob_needle(arena, rule->glob);
    }
    if (rule->regex) {
        return regex_needle(arena, rule->regex);
    }
    /* One against `git push` also bears on `git $verb`. */
    return rule->action <= ACTION_SANDBOX ? strings_join(arena, &rule->prefix, " ")
                                          : rule->prefix.items[0];
}

const char *needle_of(Arena *arena, const Rule *rule)
{
    return needle_fold(arena, literal_of(arena, rule));
}

const char *needle_fold(Arena *arena, const char *text)
{
    char *folded = str_copy(arena, text);
    for (char *at = folded; *at; at++) {
        if (*at >= 'A' && *at <= 'Z') { /* not tolower(), which follows the locale */
            *at = (char)(*at - 'A' + 'a');
        }
    }
    return folded;
}
