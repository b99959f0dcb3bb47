#include "engine/policy/condition.h"

#include <string.h>

/* A part's circumstances begin with one of these for each directory that it could run in. */
static const char *certain_directory(const Part *part)
{
    static const char MARK[] = "in ";
    const Strings *all = &part->circumstances;
    if (!all->count || !str_starts_with(all->items[0], MARK) ||
        (all->count > 1 && str_starts_with(all->items[1], MARK))) {
        return NULL;
    }
    const char *directory = all->items[0] + strlen(MARK);
    return *directory == '/' ? directory : NULL;
}

/* Only the canonical words are known to be literal. A wrapper's words, and the options before a
 * subcommand, are judged by their look. */
static bool has_computed_words(const Part *part, const Strings *words)
{
    if (part->certain_words < part->canonical.count) {
        return true;
    }
    size_t matched = 0;
    for (size_t i = 1; i <= words->count; i++) {
        const char *word = words->items[words->count - i];
        if (matched < part->canonical.count &&
            str_equal(word, part->canonical.items[part->canonical.count - 1 - matched])) {
            matched++;
        } else if (strpbrk(word, "$`*?[(")) {
            return true;
        }
    }
    return false;
}

static bool lacks_directory(const Rule *rule, const Part *part)
{
    return strstr(rule->when, "cwd") && !certain_directory(part);
}

static const Condition *find(const Conditions *conditions, const Rule *rule, const Part *part,
                             const Strings *words)
{
    const char *cwd = certain_directory(part);
    for (size_t i = 0; i < conditions->count; i++) {
        const Condition *condition = &conditions->items[i];
        if (condition->risk == part->level && strings_equal(&condition->argv, words) &&
            str_equal(condition->expression, rule->when) && str_equal(condition->cwd, cwd)) {
            return condition;
        }
    }
    return NULL;
}

void conditions_add(Arena *arena, Conditions *conditions, const Rule *rule, const Part *part,
                    const Strings *words)
{
    if (conditions->count == MOST_CONDITIONS || lacks_directory(rule, part) ||
        find(conditions, rule, part, words)) {
        return;
    }
    Condition condition = {.expression = rule->when,
                           .cwd = certain_directory(part),
                           .risk = part->level,
                           .failure = "it was not evaluated"};
    strings_extend(arena, &condition.argv, words);
    VECTOR_PUSH(arena, conditions, condition);
}

Fit condition_fit(const Conditions *conditions, const Rule *rule, const Part *part,
                  const Strings *words)
{
    if (!rule->when) {
        return (Fit){FIT_YES, NULL};
    }
    if (lacks_directory(rule, part)) {
        return (Fit){FIT_COMPUTED, "the directory is known only when it runs"};
    }
    const Condition *condition = find(conditions, rule, part, words);
    if (!condition) {
        return (Fit){FIT_FAILED, "the line needs too many conditions; split it up"};
    }
    if (condition->result == CONDITION_FAILED) {
        return (Fit){FIT_FAILED, condition->failure};
    }
    /* What is written is enough to hold against a command, but not to speak for it. */
    const bool holds = condition->result == CONDITION_TRUE;
    if ((!holds || rule_permits(rule)) && strstr(rule->when, "argv") &&
        has_computed_words(part, words)) {
        return (Fit){FIT_COMPUTED, "a word is known only when it runs"};
    }
    return (Fit){holds ? FIT_YES : FIT_NO, NULL};
}
