/* Evaluates the conditions that the policy asks about for one line. */
#pragma once

#include "engine/policy/condition.h"

/* Fills in each result. Those that the line's time does not reach fail. */
void conditions_evaluate(Arena *arena, Conditions *conditions, const char *session);
