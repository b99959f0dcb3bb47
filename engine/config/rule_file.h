/* rules.yaml, beside the config: the rules that commands add. It is apart from config.yaml so that
 * Bailiff never rewrites a file that the owner laid out. */
#pragma once

#include "engine/config/config.h"

const char *rule_file_path(Arena *arena, const Host *host);

/* The line that holds the rule in the file, or NULL. Equal rules give equal lines. */
const char *rule_file_line(Arena *arena, const Rule *rule);

/* Checks a rule as loading it would. It needs no `origin` or `compiled`. */
bool rule_file_check(Arena *arena, const Rule *rule, Error *error) MUST_CHECK;

/* Appends the rules that are not there yet, all or none, and counts them. */
bool rule_file_add(Arena *arena, const Host *host, const Rules *rules, size_t *added, Error *error)
    MUST_CHECK;
