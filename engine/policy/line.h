/* One line on its way to a verdict. Private to policy/: needs.c works out what each part must be
 * covered for, cover.c what covers it, table.c decides a part, and policy.c sums the parts up. */
#pragma once

#include "engine/policy/pattern.h"
#include "engine/policy/policy.h"
#include "engine/policy/rules.h"

enum { MOST_NEEDS = 512 };

typedef struct {
    const Part *part;
    PartKeys keys;
    PartKeys keys_in_line;
    const Rule *rule;           /* the owner's winner, or NULL */
    const Rule *workspace_rule; /* the winner in the workspace's file, or NULL */
    const Rule *possible_rule;  /* one against it that its computed words could meet, or NULL */
    const Rule *binding_rule;   /* see binding_rules.h; or NULL */
    const char *doubt;          /* why a condition could not be judged, or NULL */
    RuleAccess rule_access;     /* of `rule`, if it permits */
    CapSet own_needs;           /* beyond the workspace */
    const CapSet *needs;        /* all that it must be covered for: its own, or the line's */
    const char *forbidden;      /* why one of its paths can never be opened, or NULL */
    bool writes_workspace;
} Item;

/* Each part asks about the needs of the whole line, and classifying a path looks at files. */
enum { CLASSIFIED_NEEDS = 32 };

typedef struct {
    Capability need;
    Place place;
} ClassifiedNeed;

typedef struct {
    Arena *arena;
    const PolicyQuestion *question;
    const Places *places;
    VECTOR(Item) items;
    Mode mode;
    CapSet git;             /* the writes inside git's directories */
    CapSet needs;           /* beyond the workspace, of all parts and flags together */
    CapSet common;          /* those of them that are no one part's, such as a flag's */
    CapSet command_sockets; /* those of them that name such a socket, or its folder */
    const char *commands;   /* see LineKeys */
    bool ties_grants;       /* several commands share access that none of them names */
    CapSet unenforced;      /* CAP_UNCONFINED, for what the backend would let through */
    bool too_many_needs;
    const Grant *trust;
    ClassifiedNeed *classified; /* the latest, by the hash of the path */
} Line;

/* What the table says of one part. */
typedef struct {
    Decision decision;
    Strings reasons;
    const char *explanation;
    const Rule *rule;   /* the rule that decided, or NULL */
    const Grant *grant; /* the same for a grant */
} Ruling;

/* needs.c */
Line line_gather(Arena *arena, const PolicyQuestion *question);

/* line.c */
Place line_place_of(const Line *line, const Capability *need);
bool line_needs_for_another(const Line *line, const Item *item, const Capability *need);
bool line_shares_host_network(const Line *line, const CapSet *needs);

/* cover.c */
const Grant *cover_grant(const Line *line, const Item *item, const CapSet *needs);
const Grant *cover_latest_grant(const Line *line, const Item *item);
bool cover_is_wildcard(const Item *item, const GrantTerms *terms);
bool cover_by_rule(const Line *line, const Item *item, const Capability *need);
bool cover_can_be_supplied(const Line *line, const Capability *capability);

/* The ask and escalate rules that win for the item, as a grant names them; or NULL. */
const char *cover_asking_rules(const Line *line, const Item *item);

/* table.c */
Ruling table_decide(const Line *line, const Item *item);
