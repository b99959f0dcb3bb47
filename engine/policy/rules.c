#include "engine/policy/rules.h"

#include "engine/base/path.h"
#include "engine/base/path_glob.h"

#include <fnmatch.h>
#include <string.h>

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

/* One part against one list of rules. */
typedef struct {
    Arena *arena;
    const Rules *rules;
    const Part *part;
    const Conditions *conditions;
    Layer *layers;
    size_t layer_count;
} Contest;

static const char *as_json_arguments(Arena *arena, const char *command)
{
    static const char SPECIAL[] = "\"\\\n\r\t";
    static const char LETTERS[] = "\"\\nrt";
    Text json = text_new(arena);
    text_add(&json, "{\"command\":\"");
    for (; *command; command++) {
        const char *special = strchr(SPECIAL, *command);
        text_add(&json, special ? "\\" : "");
        text_add_bytes(&json, special ? &LETTERS[special - SPECIAL] : command, 1);
    }
    text_add(&json, "\"}");
    return text_string(&json);
}

static bool matches_spelling(Arena *arena, const Rule *rule, Spelling *spelling)
{
    if (rule->path || (spelling->only_restricts && rule_permits(rule))) {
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
    const RegexResult result =
        regex_search(arena, rule->compiled,
                     rule->on_json ? as_json_arguments(arena, spelling->joined) : spelling->joined);
    return result == REGEX_MATCH || (result == REGEX_GAVE_UP && !rule_permits(rule));
}

/* A rule against a command holds in any spelling. One for it is judged by the first that its
 * pattern matches, since the later ones leave words out. */
static Fit fit_layer(const Contest *contest, const Rule *rule, Layer *layer)
{
    Fit best = {FIT_NO, NULL};
    for (size_t i = 0; i < layer->count && best.kind != FIT_YES; i++) {
        Spelling *spelling = &layer->spellings[i];
        if (!matches_spelling(contest->arena, rule, spelling)) {
            continue;
        }
        const Fit fit = condition_fit(contest->conditions, rule, contest->part, &spelling->words);
        if (rule_permits(rule)) {
            return fit;
        }
        best = fit.kind > best.kind ? fit : best;
    }
    return best;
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

static Contest contest_open(Arena *arena, const Rules *rules, const Part *part,
                            const Conditions *conditions)
{
    const size_t count = 1 + part->invocations.count;
    Layer *layers = arena_array(arena, count, sizeof(Layer));
    layers[0] = innermost_layer(arena, part);
    for (size_t i = 1; i < count; i++) {
        const Spelling wrapper = {part->invocations.items[i - 1], NULL,
                                  layers[0].spellings[0].only_restricts};
        layers[i] = (Layer){{wrapper}, 1, NULL};
    }
    return (Contest){arena, rules, part, conditions, layers, count};
}

static bool lost_elsewhere(const Contest *contest, const Rule *rule)
{
    for (Layer *layer = contest->layers; layer < contest->layers + contest->layer_count; layer++) {
        if (layer->winner && outranks(layer->winner, rule) &&
            fit_layer(contest, rule, layer).kind == FIT_YES) {
            return true;
        }
    }
    return false;
}

static bool is_stricter(const Rule *rule, const Rule *other)
{
    return !other || rule->action > other->action;
}

/* Each wrapper has a winner of its own, and the strictest stands: to allow `uv run` is not to allow
 * what a rule forbids inside it. A catch-all that lost on one layer does not return on another. */
static const Rule *find_winner(const Contest *contest)
{
    const Rules *rules = contest->rules;
    const Layer *end = contest->layers + contest->layer_count;
    for (Layer *layer = contest->layers; layer < end; layer++) {
        for (const Rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
            if (outranks(rule, layer->winner) && fit_layer(contest, rule, layer).kind == FIT_YES) {
                layer->winner = rule;
            }
        }
    }
    const Rule *strictest = NULL;
    for (const Layer *layer = contest->layers; layer < end; layer++) {
        const Rule *winner = layer->winner;
        if (winner && is_stricter(winner, strictest) && !lost_elsewhere(contest, winner)) {
            strictest = winner;
        }
    }
    return strictest;
}

/* Rules that could not be judged come in after the rest, and only to tighten: an `ask` whose
 * condition throws must not displace a `deny` of lower priority. */
static void weigh_doubt(Arena *arena, const Rule *rule, Fit fit, RuleMatch *match)
{
    if (fit.kind == FIT_NO || fit.kind == FIT_YES) {
        return;
    }
    const bool tightens = !rule_permits(rule) && is_stricter(rule, match->winner);
    if (tightens && fit.kind == FIT_FAILED) {
        match->winner = rule;
    } else if (tightens && is_stricter(rule, match->possible)) {
        match->possible = rule;
    }
    if (!match->doubt || match->winner == rule) {
        match->doubt = str_format(arena, "the condition at %s:%u could not be judged: %s",
                                  doc_file(rule->origin), rule->origin->line, fit.why);
    }
}

static void weigh_doubts(Arena *arena, const Contest *contest, RuleMatch *match)
{
    const Rules *rules = contest->rules;
    for (Layer *layer = contest->layers; layer < contest->layers + contest->layer_count; layer++) {
        for (const Rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
            if (rule->when && outranks(rule, layer->winner) && !lost_elsewhere(contest, rule)) {
                weigh_doubt(arena, rule, fit_layer(contest, rule, layer), match);
            }
        }
    }
}

static bool could_start_with(const Part *part, const Strings *prefix)
{
    const size_t certain = part->certain_words;
    if (certain == 0 || certain >= part->canonical.count || certain >= prefix->count) {
        return false;
    }
    return strings_start_with(&part->canonical, &(Strings){prefix->items, certain, 0});
}

static const Rule *find_possible(const Rules *rules, const Part *part, const Rule *winner)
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

RuleMatch rules_match(Arena *arena, const Rules *rules, const Part *part,
                      const Conditions *conditions)
{
    if (rules->count == 0) {
        return (RuleMatch){0};
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const Contest contest = contest_open(scratch, rules, part, conditions);
    RuleMatch match = {.winner = find_winner(&contest)};
    match.possible = find_possible(rules, part, match.winner);
    weigh_doubts(arena, &contest, &match);
    return match;
}

static void list_for_rule(Arena *arena, const Contest *contest, const Rule *rule,
                          Conditions *conditions)
{
    for (Layer *layer = contest->layers; layer < contest->layers + contest->layer_count; layer++) {
        for (Spelling *spelling = layer->spellings; spelling < layer->spellings + layer->count;
             spelling++) {
            if (matches_spelling(contest->arena, rule, spelling)) {
                conditions_add(arena, conditions, rule, contest->part, &spelling->words);
            }
        }
    }
}

void rules_list_conditions(Arena *arena, const Rules *rules, const Analysis *analysis,
                           Conditions *conditions)
{
    for (const Rule *rule = rules->items; rule && rule < rules->items + rules->count; rule++) {
        for (size_t i = 0; rule->when && i < analysis->parts.count; i++) {
            AUTO_ARENA Arena *scratch = arena_child(arena);
            const Contest contest =
                contest_open(scratch, rules, &analysis->parts.items[i], conditions);
            list_for_rule(arena, &contest, rule, conditions);
        }
    }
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
