/* Typed values from files that people write. Keys and choices ignore letter case and take - for _.
 * Each reader leaves its output alone when the node is missing, so set the default first. A key
 * with no value counts as missing for text, lists and maps, and is wrong for the other types. A
 * wrong value fails with the file, line and key. Strings are lent from the document. */
#pragma once

#include "engine/formats/doc.h"

/* NULL is the same as nothing, and is in no table. The index is -1 when it is not among `names`. */
bool doc_same_name(const char *left, const char *right);
int doc_name_index(const char *const *names, const char *typed);

/* The child for a setting's name, or NULL. */
const DocNode *doc_field(const DocNode *map, const char *name);

/* Fails on a key with no value: for where leaving the key out has a meaning of its own. */
bool doc_expect_value(const DocNode *node, Error *error) MUST_CHECK;

/* Fails unless the node is empty or a map. */
bool doc_expect_map(const DocNode *node, Error *error) MUST_CHECK;

/* Also fails on a key given twice in different spellings. For maps whose keys the writer chooses.
 */
bool doc_expect_names(Arena *arena, const DocNode *map, Error *error) MUST_CHECK;

/* Also fails on a key outside the NULL-terminated `names`, suggesting the nearest, and on a key
 * given twice in different spellings. */
bool doc_expect_fields(const DocNode *map, const char *const *names, Error *error) MUST_CHECK;

/* The items of a list. A single value counts as a list of one. */
size_t doc_item_count(const DocNode *node);
const DocNode *doc_item(const DocNode *node, size_t index);

bool doc_string(const DocNode *node, const char **string, Error *error) MUST_CHECK;
bool doc_strings(Arena *arena, const DocNode *node, Strings *appended, Error *error) MUST_CHECK;
bool doc_bool(const DocNode *node, bool *value, Error *error) MUST_CHECK;
bool doc_integer(const DocNode *node, int64_t least, int64_t most, int64_t *value, Error *error)
    MUST_CHECK;
bool doc_duration_ms(const DocNode *node, int64_t *milliseconds, Error *error) MUST_CHECK;
bool doc_bytes(const DocNode *node, int64_t bare_unit, int64_t *bytes, Error *error) MUST_CHECK;

/* The position of the value in the NULL-terminated `choices`. */
bool doc_choice(const DocNode *node, const char *const *choices, int *index, Error *error)
    MUST_CHECK;
