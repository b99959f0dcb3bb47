/* The network of a run that has no namespace: none at all without a grant, and else the filtering
 * proxy, to whose port Landlock keeps the command. */
#pragma once

#include "backends/common/gateway/gateway.h"
#include "backends/landlock/ruleset.h"

/* Adds the rules and the variables. The gateway is for Confinement.gateway, and NULL for a run
 * without a grant. Nothing is left open on failure. */
bool landlock_network_open(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                           Ruleset *ruleset, Strings *environment, Gateway **gateway, Error *error)
    MUST_CHECK;

/* The FILTER_BITs that close what Landlock's rules do not cover. */
unsigned landlock_network_filters(int abi, const Capabilities *capabilities);

/* See Backend.gaps. */
void landlock_network_gaps(Arena *arena, int abi, const Capabilities *capabilities, Strings *gaps);
