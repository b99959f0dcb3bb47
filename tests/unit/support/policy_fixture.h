/* Puts lines to the policy, with the real analyser and grants kept in memory. */
#pragma once

#include "engine/policy/policy.h"
#include "tests/unit/support/support.h"

typedef struct {
    Fixture *fixture;
    Question question; /* a test may change its enforcement, mode and requested access */
} Trial;

/* Under this config, and a backend that enforces everything. */
Trial trial_new(Fixture *fixture, const char *config);

Verdict trial_decide(Trial *trial, const char *line);

/* Answers the line with a lasting scope. Returns the patterns remembered, joined by " | ". */
const char *trial_grant(Trial *trial, const char *line);

/* `expected` is the decision and its reasons, as in "ask network". */
#define assert_verdict(trial, line, expected)                                                      \
    check_verdict((trial), (line), (expected), __FILE__, __LINE__)
void check_verdict(Trial *trial, const char *line, const char *expected, const char *file,
                   int number);
