/* Which of the owner's rules are worth reading for a line. */
#include "engine/policy/policy.h"

#include "engine/config/rule_index.h"
#include "engine/policy/rules.h"

/* Beyond this, looking for each rule's needle costs more than reading the rule. */
enum { MOST_BYTES_SEARCHED = 64 * 1024 };

const Config *policy_narrow(Arena *arena, const Config *config, const Analysis *analysis,
                            Error *error)
{
    if (!config->index) {
        return config;
    }
    Config *narrowed = ARENA_NEW(arena, Config);
    *narrowed = *config;
    narrowed->rules = (Rules){0};
    narrowed->index = NULL;
    const char *commands = rules_spellings(arena, analysis, MOST_BYTES_SEARCHED);
    return rule_index_select(arena, config->index, commands, &narrowed->rules, error) ? narrowed
                                                                                      : NULL;
}
