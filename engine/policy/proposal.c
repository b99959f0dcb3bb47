#include "engine/policy/proposal.h"

#include "engine/policy/pattern.h"
#include "engine/policy/rules.h"

static Part part_of(const Strings *words)
{
    return (Part){.program = words->items[0],
                  .words = *words,
                  .canonical = *words,
                  .certain_words = words->count,
                  .stem = *words};
}

bool proposal_from_offer(Arena *arena, const char *salt, const GrantTerms *offer, Rule *rule)
{
    const CapSet *access = &offer->capabilities;
    if (!offer->key || !offer->pattern || offer->rule || offer->level == RISK_DANGEROUS ||
        access->count != (capset_has(access, CAP_WRITE, ANY_WORKTREE) ? 1 : 0)) {
        return false;
    }
    Strings words = strings_split(arena, offer->pattern, ' ');
    if (words.count < 2) {
        return false;
    }
    words.count--; /* the star */
    *rule = (Rule){.action = ACTION_SANDBOX, .prefix = words};

    /* The pattern is for people. Only the key shows that it is a wildcard over these very words,
     * with none of them quoted or masked. */
    const Part part = part_of(&words);
    return str_equal(pattern_keys(arena, &part, salt).wildcard, offer->key);
}

bool proposal_is_ruled(Arena *arena, const Rule *proposed, const Rules *rules)
{
    const Part part = part_of(&proposed->prefix);
    const RuleMatch match = rules_match(arena, rules, &part, &(Conditions){0});
    return match.winner || match.possible || match.doubt;
}
