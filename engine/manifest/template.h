/* The words of a manifest's command, and their {{ placeholders }}. */
#pragma once

#include "engine/manifest/manifest.h"

typedef struct {
    const char *before;
    const char *inside; /* trimmed; NULL when the braces are never closed */
    const char *after;
} Placeholder;

/* Splits a word at its first placeholder. False when it has none. */
bool template_split(Arena *arena, const char *word, Placeholder *found) MUST_CHECK;

/* True for a parameter's name, as opposed to an expression. */
bool template_is_name(const char *text);

/* Refuses a placeholder that is malformed, undeclared, or where its value would be run as code.
 * Fills in the manifest's `code_words`. */
bool template_check(Arena *arena, Manifest *manifest, Error *error) MUST_CHECK;

/* The part of that which is about code. It needs only the manifest's `command`. */
bool template_check_programs(Arena *arena, Manifest *manifest, Error *error) MUST_CHECK;
