/* Rules that would spare the owner a question that they keep answering with `once`. */
#pragma once

#include "engine/policy/verdict.h"
#include "engine/store/store.h"

enum { SUGGESTION_WINDOW = 500, SUGGESTION_APPROVALS = 3 };

typedef struct {
    const char *key; /* of the wildcard offer that it comes from */
    Rule rule;
    int64_t approvals;
    int64_t last_ms;
    Strings workspaces; /* where they were approved */
    Strings commands;   /* a few, the latest first */
} Suggestion;

typedef VECTOR(Suggestion) Suggestions;

/* Appends what was approved once SUGGESTION_APPROVALS times among the last SUGGESTION_WINDOW
 * requests, the latest first. It leaves out what was dismissed, and what `rules` or `grants`
 * already settle. */
bool suggestions_list(Store *store, Arena *arena, const Rules *rules, const Grants *grants,
                      Suggestions *suggestions, Error *error) MUST_CHECK;

/* It is never suggested again. */
bool suggestion_dismiss(Store *store, const Suggestion *suggestion, Error *error) MUST_CHECK;
