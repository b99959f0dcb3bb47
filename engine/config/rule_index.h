/* Rules that have been checked, packed so that only those that bear on a command need be read. */
#pragma once

#include "engine/base/text.h"
#include "engine/config/config.h"

/* It borrows its bytes, which must be exactly what rule_index_pack() appended. */
struct RuleIndex {
    const char *bytes;
    size_t length;
    const char *config_path;
    const char *rule_file_path;
};

void rule_index_pack(Text *packed, const Config *config);

/* Appends, in their order, the rules whose needles are in `commands`; all of them for NULL. */
bool rule_index_select(Arena *arena, const RuleIndex *index, const char *commands, Rules *rules,
                       Error *error) MUST_CHECK;

/* Appends the rules that name a backend. */
bool rule_index_placed(Arena *arena, const RuleIndex *index, Rules *rules, Error *error) MUST_CHECK;
