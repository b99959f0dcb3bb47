/* What a grant matches. Private to policy/. */
#pragma once

#include "engine/policy/verdict.h"

/* More than anyone would read before answering. */
enum { MOST_OFFERS = 32 };

/* Each is NULL where such a grant cannot stand for the part, or without a salt. */
typedef struct {
    const char *exact;
    const char *wildcard;
} PartKeys;

PartKeys pattern_keys(Arena *arena, const Part *part, const char *salt);
const char *pattern_trust_key(Arena *arena, const char *salt);

/* Of a host granted to these exact words while they run with this access; or NULL. */
const char *pattern_reach_key(Arena *arena, const Part *part, const Strings *access,
                              const char *salt);

/* The pattern for people: "git commit *", or the exact words. */
const char *pattern_text(Arena *arena, const Part *part, bool wildcard);
