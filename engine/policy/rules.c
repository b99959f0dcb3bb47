#include "engine/policy/rules.h"

#include "engine/base/path.h"

#include <fnmatch.h>
#include <string.h>

bool rule_permits(const Rule *rule)
{
    return rule && rule->action <= ACTION_SANDBOX;
}

static bool matches_words(Arena *arena, const Rule *rule, const Strings *words, const char **joined)
{
    if (rule->prefix.count) {
        return strings_start_with(words, &rule->prefix);
    }
    *joined = *joined ? *joined : strings_join(arena, words, " ");
    if (rule->glob) {
        return fnmatch(rule->glob, *joined, 0) == 0;
    }
    /* A search that gave up counts against the command, whichever way the rule points. */
    const RegexResult result = regex_search(arena, rule->compiled, *joined);
    return result == REGEX_MATCH || (result == REGEX_GAVE_UP && !rule_permits(rule));
}

static bool outranks(const Rule *rule, const Rule *other)
{
    if (rule->priority != other->priority) {
        return rule->priority > other->priority;
    }
    if ((rule->action == ACTION_DENY) != (other->action == ACTION_DENY)) {
        return rule->action == ACTION_DENY;
    }
    if (rule->prefix.count != other->prefix.count) {
        return rule->prefix.count > other->prefix.count;
    }
    return rule->action > other->action;
}

const Rule *rules_winner(Arena *arena, const Rules *rules, const Part *part)
{
    const char *words = NULL;
    const char *canonical = NULL;
    const Rule *winner = NULL;
    for (size_t i = 0; i < rules->count; i++) {
        const Rule *rule = &rules->items[i];
        if ((winner && !outranks(rule, winner)) || (rule_permits(rule) && !part->program)) {
            continue;
        }
        if (matches_words(arena, rule, &part->words, &words) ||
            matches_words(arena, rule, &part->canonical, &canonical)) {
            winner = rule;
        }
    }
    return winner;
}

static void add_paths(Arena *arena, const Places *places, CapKind kind, const Strings *paths,
                      RuleAccess *access)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (path_has_glob(path)) {
            capset_add(arena, &access->globs, kind, places_expand_glob(arena, places, path));
        } else {
            capset_add(arena, &access->plain, kind, places_expand(arena, places, path));
        }
    }
}

static void add_values(Arena *arena, CapKind kind, const Strings *values, RuleAccess *access)
{
    for (size_t i = 0; i < values->count; i++) {
        capset_add(arena, &access->plain, kind, values->items[i]);
    }
}

RuleAccess rule_access(Arena *arena, const Places *places, const Rule *rule)
{
    RuleAccess access = {0};
    add_paths(arena, places, CAP_READ, &rule->read, &access);
    add_paths(arena, places, CAP_WRITE, &rule->write, &access);
    add_paths(arena, places, CAP_SOCKET, &rule->socket, &access);
    add_values(arena, CAP_NET, &rule->net, &access);
    add_values(arena, CAP_LISTEN, &rule->listen, &access);
    add_values(arena, CAP_ENV, &rule->env, &access);
    return access;
}

bool rule_access_covers(const Places *places, const RuleAccess *access, const Capability *need)
{
    for (size_t i = 0; i < access->globs.count; i++) {
        const Capability *glob = &access->globs.items[i];
        const Capability as_path = {glob->kind, need->value};
        if (capability_includes(&as_path, need) && path_within_glob(glob->value, need->value) &&
            places_classify(places, need->value, need->kind == CAP_WRITE) < PLACE_PROTECTED) {
            return true;
        }
    }
    return places_cover(places, &access->plain, need);
}

const char *rule_citation(Arena *arena, const Rule *rule)
{
    return str_format(arena, "rule %s:%u (%s)", doc_file(rule->origin), rule->origin->line,
                      rule_identity(arena, rule));
}
