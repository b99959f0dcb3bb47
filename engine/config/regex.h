/* The regular expressions of rules: PCRE2, with bounded work. */
#pragma once

#include "engine/base/arena.h"

typedef struct Regex Regex;

typedef enum { REGEX_NO_MATCH, REGEX_MATCH, REGEX_GAVE_UP } RegexResult;

/* Lives in the arena. NULL, with the cause and its position, for a broken pattern. */
const Regex *regex_compile(Arena *arena, const char *pattern, Error *error) MUST_CHECK;

/* For a bundled pattern that takes linear time on any subject, so that its steps need no counting.
 */
const Regex *regex_compile_linear(Arena *arena, const char *pattern, Error *error) MUST_CHECK;

/* A pattern that matches this very text. */
const char *regex_escape(Arena *arena, const char *text);

/* Gives up, rather than take more than time linear in the subject. */
RegexResult regex_search(Arena *arena, const Regex *regex, const char *subject);
