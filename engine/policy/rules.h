/* Matching the owner's rules against one part. Private to policy/. */
#pragma once

#include "engine/risk/analysis.h"

/* The rule that wins for this part, or NULL. */
const Rule *rules_winner(Arena *arena, const Rules *rules, const Part *part);

/* A rule that asks or denies, and would beat `winner` if the part's computed words came out so. */
const Rule *rules_possible(const Rules *rules, const Part *part, const Rule *winner);

/* True for `allow` and `sandbox`. NULL is no rule. */
bool rule_permits(const Rule *rule);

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

/* "rule FILE:LINE (deny prefix git push)" */
const char *rule_citation(Arena *arena, const Rule *rule);
