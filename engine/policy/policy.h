/* The decision table. policy_decide() changes nothing: grants and the results of conditions come in
 * as data, and the verdict lives in the arena. */
#pragma once

#include "engine/caps/mode.h"
#include "engine/policy/condition.h"
#include "engine/policy/verdict.h"

/* What the backend that would run the line can enforce. */
typedef struct {
    const char *name;
    bool confines_writes;
    bool confines_network;
    bool lists_hosts;
    bool guards_protected_names; /* or the owner has accepted that it does not */
} Enforcement;

/* A run of a tool that the owner has approved. Its access is in the PolicyQuestion's `requested`.
 */
typedef struct {
    Capabilities capabilities;
    const char *trial;  /* how far its trial has got; NULL once it is verified */
    const char *escape; /* how a declared path leads out of the workspace, or NULL */
} DeclaredRun;

typedef struct LineKeys LineKeys;

typedef struct {
    const Analysis *analysis;
    const Places *places;
    const Config *config;
    const Config *workspace_config; /* the workspace's own file */
    Rules agent_rules;              /* those in the agent's own settings */
    const char *text;               /* the line as written, or NULL */
    const Mode *fixed_mode;         /* NULL gives the lowest that the line needs */
    CapSet requested;               /* by flags: access, raised limits, an unusual backend */
    const DeclaredRun *tool;        /* NULL for a command */
    Enforcement enforcement;
    Conditions conditions; /* those of policy_conditions(), evaluated */
    Grants grants;         /* of this workspace and session */
    const char *salt;      /* of the grants' keys; NULL when no grant is to be read or offered */
    const LineKeys *keys;  /* from that salt, or NULL if they have not been hashed yet */
} PolicyQuestion;

typedef struct {
    Decision decision;
    Strings reasons;         /* codes */
    const char *explanation; /* why it is not simply allowed, or NULL */
    Strings decided_by;      /* the rules and grants that counted, for people */
    Answerer answered_by;    /* of an allow or a deny */
    GrantIds used;
    Strings rules_used; /* their identities */

    Mode mode;
    CapSet access; /* what it gets on top of its mode; limits too */
    CapSet diff;   /* what it would get that is not yet allowed */
    bool on_host;  /* the owner's settings route it around the sandbox */
    GrantOffers offers;
} Verdict;

Verdict policy_decide(Arena *arena, const PolicyQuestion *question);

/* What the owner's rules say of where a line runs. */
typedef struct {
    const Rule *rule;       /* the first winner that names a backend, or NULL */
    const char *conflict;   /* why the line cannot run, when another names a different one */
    bool has_other_parts;   /* for which no rule names it */
    bool has_unsafe_others; /* and not all of those are Safe */
} Placement;

/* Reads only the question's analysis, config and conditions. */
Placement policy_placement(Arena *arena, const PolicyQuestion *question);

/* The distinct conditions of the rules whose patterns match the line, the owner's first. */
Conditions policy_conditions(Arena *arena, const PolicyQuestion *question);

/* Hashes the line's parts. */
const LineKeys *policy_line_keys(Arena *arena, const Analysis *analysis, const char *salt);

/* The keys of every grant that could bear on the line, for a question that has its `keys`. */
Strings policy_grant_keys(Arena *arena, const PolicyQuestion *question);

/* The grant that makes a workspace act as under `autonomy: contained`. */
GrantTerms policy_trust_terms(Arena *arena, const char *salt);
