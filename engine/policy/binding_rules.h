/* The rules that no grant, trust or other rule overrides: those in an agent's own settings, and
 * those that ask about a path. One that asks does so each time. An agent's allow rule is only an
 * exception to its own rules of lower priority, and allows nothing here. */
#pragma once

#include "engine/policy/policy.h"

/* The strictest that denies or asks about the part, or NULL. */
const Rule *binding_rule_find(Arena *arena, const PolicyQuestion *question, const Part *part);

/* The stricter of `found` and any about the line as a whole, or about the paths in its flags. */
const Rule *binding_rule_add_line(Arena *arena, const PolicyQuestion *question, const Rule *found);

/* The winner for text that is taken as it stands, or NULL. */
const Rule *binding_rule_for_text(Arena *arena, const Rules *rules, const char *text);
