/* Lists in the owner's files whose items have a form. Each appends, and fails as doc_value.h does.
 */
#pragma once

#include "engine/formats/doc_value.h"

bool list_of_paths(Arena *arena, const DocNode *node, Strings *list, Error *error) MUST_CHECK;
bool list_of_addresses(Arena *arena, const DocNode *node, Strings *list, Error *error) MUST_CHECK;
bool list_of_programs(Arena *arena, const DocNode *node, Strings *list, Error *error) MUST_CHECK;
bool list_of_ports(Arena *arena, const DocNode *node, Strings *list, Error *error) MUST_CHECK;
bool list_of_variables(Arena *arena, const DocNode *node, Strings *list, Error *error) MUST_CHECK;

/* A variable's name, or a glob of names. */
bool is_variable_pattern(const char *text);

/* A word processor puts these in. YAML takes them for text, which then matches nothing. */
bool starts_with_curly_quote(const char *text_or_null);
