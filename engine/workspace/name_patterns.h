/* Tests a file name against many patterns at once. A pattern is a glob for one name, such as
 * "*.pem", in which `*` matches a leading dot too. */
#pragma once

#include "engine/base/vector.h"

typedef struct NamePatterns NamePatterns;

/* The result borrows the strings. */
const NamePatterns *name_patterns_new(Arena *arena, const Strings *globs) NEVER_NULL;

bool name_patterns_match(const NamePatterns *patterns, const char *name);
