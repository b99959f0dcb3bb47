/* Deciding on a host that a running command reaches for without having been given it. Like
 * policy_decide(), this changes nothing.
 *
 * Its grants have keys of their own. They let a command connect once it runs, and never let it
 * start: an answer about a host says nothing about the command. */
#pragma once

#include "engine/policy/policy.h"

typedef struct {
    const char *host;
    int port;

    const Analysis *analysis;
    const Places *places;
    const Config *config;
    const Config *workspace_config;
    const CapSet *held;
    const CapSet *withheld;
    const char *secret_variable; /* the name of one that the run has, or NULL */
    bool network_is_fixed;       /* by a tool's preset */
    const char *salt;            /* NULL when no grant is to be read or offered */
    Grants grants;
} HostQuestion;

/* The keys of the grants that bear on it. */
Strings host_policy_grant_keys(Arena *arena, const HostQuestion *asked);

/* Sets the decision, reasons, explanation, diff, offers and the grants used. */
Verdict host_policy_decide(Arena *arena, const HostQuestion *asked);
