/* Rules' conditions as data. The policy lists what it needs to know, the pipeline evaluates the
 * list, and the policy decides on the results. */
#pragma once

#include "engine/risk/analysis.h"

/* For one line. Any more count as failed. */
enum { MOST_CONDITIONS = 128 };

typedef enum { CONDITION_FAILED, CONDITION_FALSE, CONDITION_TRUE } ConditionResult;

typedef struct {
    const char *expression;
    Strings argv;
    const char *cwd; /* NULL when it is uncertain */
    RiskLevel risk;

    ConditionResult result;
    const char *failure;
} Condition;

typedef VECTOR(Condition) Conditions;

/* The rest is private to policy/. `words` is a spelling of the part that the rule's pattern
 * matches. */

/* From the weakest evidence to the strongest. */
typedef enum { FIT_NO, FIT_COMPUTED, FIT_FAILED, FIT_YES } FitKind;

typedef struct {
    FitKind kind;
    const char *why; /* it is neither yes nor no */
} Fit;

/* Adds the rule's condition, unless an equal one is there or it has none to evaluate. */
void conditions_add(Arena *arena, Conditions *conditions, const Rule *rule, const Part *part,
                    const Strings *words);

Fit condition_fit(const Conditions *conditions, const Rule *rule, const Part *part,
                  const Strings *words);
