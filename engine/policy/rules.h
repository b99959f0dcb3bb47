/* Matching the owner's rules against one part. Private to policy/. */
#pragma once

#include "engine/policy/condition.h"

typedef struct {
    const Rule *winner; /* or NULL */
    /* One that asks or denies, and would beat the winner if computed words came out so; or NULL. */
    const Rule *possible;
    const char *doubt; /* why a condition that could have mattered was not judged, or NULL */
} RuleMatch;

RuleMatch rules_match(Arena *arena, const Rules *rules, const Part *part,
                      const Conditions *conditions);

/* Adds what rules_match() will look for, up to MOST_CONDITIONS. */
void rules_list_conditions(Arena *arena, const Rules *rules, const Analysis *analysis,
                           Conditions *conditions);

/* The rule's own access, with its paths resolved and its path globs left as globs. */
typedef struct {
    CapSet plain;
    CapSet globs;
} RuleAccess;

RuleAccess rule_access(Arena *arena, const Places *places, const Rule *rule);

/* A glob never covers a sensitive path or a protected name: those must be named exactly. */
bool rule_access_covers(const Places *places, const RuleAccess *access, const Capability *need);

/* Its plain access, and the files that its globs match now. */
CapSet rule_access_supplies(Arena *arena, const Places *places, const RuleAccess *access);
