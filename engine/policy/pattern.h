/* What a grant matches. Private to policy/. */
#pragma once

#include "engine/policy/verdict.h"

/* Each is NULL where such a grant cannot stand for the part, or without a salt. */
typedef struct {
    const char *exact;
    const char *wildcard;
} PartKeys;

PartKeys pattern_keys(Arena *arena, const Part *part, const char *salt);
const char *pattern_trust_key(Arena *arena, const char *salt);

/* The pattern for people: "git commit *", or the exact words. */
const char *pattern_text(Arena *arena, const Part *part, bool wildcard);
