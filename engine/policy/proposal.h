/* Turning a wildcard offer into a rule, for the owner to consider. */
#pragma once

#include "engine/policy/verdict.h"

/* The `sandbox` rule for the offer's words. False unless the offer is a wildcard that stays in the
 * workspace, is not Dangerous, and answers no rule. */
bool proposal_from_offer(Arena *arena, const char *salt, const GrantTerms *offer, Rule *rule)
    MUST_CHECK;

/* True when one of `rules` already has a say on the proposed rule's words. */
bool proposal_is_ruled(Arena *arena, const Rule *proposed, const Rules *rules);
