/* Puts lines to the policy, with the real analyser and grants kept in memory. */
#pragma once

#include "engine/policy/policy.h"
#include "tests/unit/support/support.h"

typedef struct {
    Fixture *fixture;
    PolicyQuestion question; /* a test may change its enforcement, mode and requested access */
} PolicyFixture;

/* Under this config, and a backend that enforces everything. */
PolicyFixture policy_fixture_new(Fixture *fixture, const char *config);

Verdict policy_fixture_decide(PolicyFixture *policy, const char *line);

/* Answers the line with a lasting scope. Returns the patterns remembered, joined by " | ". */
const char *policy_fixture_grant(PolicyFixture *policy, const char *line);

/* `expected` is the decision and its reasons, as in "ask network". */
#define assert_verdict(policy, line, expected)                                                     \
    check_verdict((policy), (line), (expected), __FILE__, __LINE__)
void check_verdict(PolicyFixture *policy, const char *line, const char *expected, const char *file,
                   int number);
