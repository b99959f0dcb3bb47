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

/* Access that is given to a whole line belongs to none of its parts. A grant of it is tied to the
 * commands that answer for the line: this names them, or is NULL when there is only one. */
const char *pattern_line(Arena *arena, const Analysis *analysis, const char *salt);

/* Keys that match only in such a line. Both are NULL when `line` is. */
PartKeys pattern_keys_in_line(Arena *arena, PartKeys keys, const char *line);

/* Every part that is not Safe does. If all are Safe, each does. */
bool part_answers_for_line(const Analysis *analysis, const Part *part);

const char *pattern_trust_key(Arena *arena, const char *salt);

/* Of a host granted to these exact words while they run with this access; or NULL. */
const char *pattern_reach_key(Arena *arena, const Part *part, const char *line,
                              const Strings *access, const char *salt);

/* The pattern for people: "git commit *", or the exact words. */
const char *pattern_text(Arena *arena, const Part *part, bool wildcard);
