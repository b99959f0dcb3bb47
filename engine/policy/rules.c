#include "engine/policy/rules.h"

#include "engine/base/path.h"
#include "engine/base/path_glob.h"

#include <fnmatch.h>
#include <string.h>

bool rule_permits(const Rule *rule)
{
    return rule && rule->action <= ACTION_SANDBOX;
}

/* One way to write a command. */
typedef struct {
    Strings words;
    const char *joined;  /* made when a glob or regex first needs it */
    bool only_restricts; /* too loose a spelling to allow anything by */
} Spelling;

/* A command, or a wrapper around it. */
typedef struct {
    Spelling spellings[3];
    size_t count;
    const Rule *winner;
} Layer;

static bool matches_spelling(Arena *arena, const Rule *rule, Spelling *spelling)
{
    if (spelling->only_restricts && rule_permits(rule)) {
        return false;
    }
    if (rule->prefix.count) {
        return strings_start_with(&spelling->words, &rule->prefix);
    }
    if (!spelling->joined) {
        spelling->joined = strings_join(arena, &spelling->words, " ");
    }
    if (rule->glob) {
        return fnmatch(rule->glob, spelling->joined, 0) == 0;
    }
    /* A search that gave up counts against the command, whichever way the rule points. */
    const RegexResult result = regex_search(arena, rule->compiled, spelling->joined);
    return result == REGEX_MATCH || (result == REGEX_GAVE_UP && !rule_permits(rule));
}

static bool matches_layer(Arena *arena, const Rule *rule, Layer *layer)
{
    for (size_t i = 0; i < layer->count; i++) {
        if (matches_spelling(arena, rule, &layer->spellings[i])) {
            return true;
        }
    }
    return false;
}

static bool outranks(const Rule *rule, const Rule *other)
{
    if (!other || rule->priority != other->priority) {
        return !other || rule->priority > other->priority;
    }
    if ((rule->action == ACTION_DENY) != (other->action == ACTION_DENY)) {
        return rule->action == ACTION_DENY;
    }
    if (rule->prefix.count != other->prefix.count) {
        return rule->prefix.count > other->prefix.count;
    }
    return rule->action > other->action;
}

/* A rule against terraform also holds against ./bin/terraform. One for it does not. */
static Layer innermost_layer(Arena *arena, const Part *part)
{
    const bool doubtful = !part->program || part->altered;
    Layer layer = {{{part->words, NULL, doubtful}, {part->canonical, NULL, doubtful}}, 2, NULL};
    if (part->words.count && strchr(part->words.items[0], '/')) {
        Spelling *bare = &layer.spellings[layer.count++];
        strings_extend(arena, &bare->words, &part->words);
        bare->words.items[0] = path_name(part->words.items[0]);
        bare->only_restricts = true;
    }
    return layer;
}

static bool lost_elsewhere(Arena *arena, const Rule *rule, Layer *layers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Rule *winner = layers[i].winner;
        if (winner && outranks(winner, rule) && matches_layer(arena, rule, &layers[i])) {
            return true;
        }
    }
    return false;
}

/* Each wrapper has a winner of its own, and the strictest stands: to allow `uv run` is not to allow
 * what a rule forbids inside it. A catch-all that lost on one layer does not return on another. */
const Rule *rules_winner(Arena *arena, const Rules *rules, const Part *part)
{
    if (rules->count == 0) {
        return NULL;
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const size_t count = 1 + part->invocations.count;
    Layer *layers = arena_array(scratch, count, sizeof(Layer));
    layers[0] = innermost_layer(scratch, part);
    for (size_t i = 1; i < count; i++) {
        const Spelling wrapper = {part->invocations.items[i - 1], NULL,
                                  layers[0].spellings[0].only_restricts};
        layers[i] = (Layer){{wrapper}, 1, NULL};
    }
    for (Layer *layer = layers; layer < layers + count; layer++) {
        for (const Rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
            if (outranks(rule, layer->winner) && matches_layer(scratch, rule, layer)) {
                layer->winner = rule;
            }
        }
    }
    const Rule *strictest = NULL;
    for (size_t i = 0; i < count; i++) {
        const Rule *winner = layers[i].winner;
        if (winner && (!strictest || winner->action > strictest->action) &&
            !lost_elsewhere(scratch, winner, layers, count)) {
            strictest = winner;
        }
    }
    return strictest;
}

static bool could_start_with(const Part *part, const Strings *prefix)
{
    const size_t certain = part->certain_words;
    if (certain == 0 || certain >= part->canonical.count || certain >= prefix->count) {
        return false;
    }
    return strings_start_with(&part->canonical, &(Strings){prefix->items, certain, 0});
}

const Rule *rules_possible(const Rules *rules, const Part *part, const Rule *winner)
{
    const Rule *possible = winner;
    for (const Rule *rule = rules->items; rule && rule < rules->items + rules->count; rule++) {
        if (!rule_permits(rule) && outranks(rule, possible) &&
            could_start_with(part, &rule->prefix)) {
            possible = rule;
        }
    }
    return possible == winner ? NULL : possible;
}

/* A plain path, or a directory followed only by `**`; NULL for any other glob. */
static const char *whole_tree(Arena *arena, const char *glob)
{
    const char *tree = str_ends_with(glob, "/**") ? path_parent(arena, glob) : glob;
    return path_has_glob(tree) ? NULL : tree;
}

RuleAccess rule_access(Arena *arena, const Places *places, const Rule *rule)
{
    const CapSet written = rule_written_access(arena, rule);
    RuleAccess access = {0};
    for (size_t i = 0; i < written.count; i++) {
        const CapKind kind = written.items[i].kind;
        const char *value = written.items[i].value;
        if (kind != CAP_READ && kind != CAP_WRITE && kind != CAP_SOCKET) {
            capset_add(arena, &access.plain, kind, value);
        } else if (whole_tree(arena, value)) {
            capset_add(arena, &access.plain, kind,
                       places_expand(arena, places, whole_tree(arena, value)));
        } else {
            capset_add(arena, &access.globs, kind, places_expand_glob(arena, places, value));
        }
    }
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

CapSet rule_access_supplies(Arena *arena, const Places *places, const RuleAccess *access)
{
    CapSet supplied = {0};
    capset_add_all(arena, &supplied, &access->plain);
    for (size_t i = 0; i < access->globs.count; i++) {
        Strings matches = {0};
        const char *glob = access->globs.items[i].value;
        path_glob_expand(arena, glob, path_glob_base(arena, glob), &matches);
        for (size_t m = 0; m < matches.count; m++) {
            const Capability match = {access->globs.items[i].kind,
                                      path_resolve(arena, matches.items[m])};
            if (rule_access_covers(places, access, &match)) {
                VECTOR_PUSH(arena, &supplied, match);
            }
        }
    }
    return supplied;
}

const char *rule_citation(Arena *arena, const Rule *rule)
{
    return str_format(arena, "rule %s:%u (%s)", doc_file(rule->origin), rule->origin->line,
                      rule_identity(arena, rule));
}
