/* Which backend the owner's rules name for a line. */
#include "engine/policy/policy.h"

#include "engine/policy/rules.h"

#include <strings.h>

static const char *explain_conflict(Arena *arena, const Rule *first, const Rule *second)
{
    return str_format(
        arena, "a line runs on one backend, but %s names %s and %s names %s; split it up",
        rule_citation(arena, first), first->backend, rule_citation(arena, second), second->backend);
}

Placement policy_placement(Arena *arena, const PolicyQuestion *question)
{
    const Analysis *analysis = question->analysis;
    Placement placement = {0};
    for (size_t i = 0; !analysis->refusal && i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        const Rule *rule =
            rules_match(arena, &question->config->rules, part, &question->conditions).winner;
        if (!rule || !rule->backend) {
            placement.has_other_parts = true;
            placement.has_unsafe_others = placement.has_unsafe_others || part->level != RISK_SAFE;
        } else if (!placement.rule) {
            placement.rule = rule;
        } else if (strcasecmp(rule->backend, placement.rule->backend) != 0) {
            return (Placement){.conflict = explain_conflict(arena, placement.rule, rule)};
        }
    }
    return placement;
}
