/* A rule's needle is text that every command it can bear on contains, in some letter case. Looking
 * for it is far cheaper than reading the rule. */
#pragma once

#include "engine/config/rule.h"

/* In lower case. Empty, and so found in everything, when the pattern gives no certain one. */
const char *needle_of(Arena *arena, const Rule *rule);

/* A copy in which to look for needles. */
const char *needle_fold(Arena *arena, const char *text);
