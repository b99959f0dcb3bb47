/* What a grant matches. Private to policy/. */
#pragma once

#include "engine/policy/policy.h"

/* More than anyone would read before answering. */
enum { MOST_OFFERS = 32 };

/* Each is NULL where such a grant cannot stand for the part, or without a salt. */
typedef struct {
    const char *exact;
    const char *wildcard;
} PartKeys;

PartKeys pattern_keys(Arena *arena, const Part *part, const char *salt);

struct LineKeys {
    /* Access that is given to a whole line belongs to none of its parts. A grant of it is tied to
     * the commands that answer for the line: this names them, or is NULL when there is only one. */
    const char *commands;
    PartKeys *parts;   /* by the analysis's parts, as is the next */
    PartKeys *in_line; /* these match only in such a line, and are NULL when `commands` is */
};

/* Every part that is not Safe does. If all are Safe, each does. */
bool part_answers_for_line(const Analysis *analysis, const Part *part);

const char *pattern_trust_key(Arena *arena, const char *salt);

/* Of a host granted to these exact words while they run with this access; or NULL. */
const char *pattern_reach_key(Arena *arena, const Part *part, const char *line,
                              const Strings *access, const char *salt);

/* The pattern for people: "git commit *", or the exact words. */
const char *pattern_text(Arena *arena, const Part *part, bool wildcard);
