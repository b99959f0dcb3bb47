/* Shared by the analyser's tests. */
#pragma once

#include "tests/unit/support/support.h"

/* An analyser for the fixture's files as they are now. */
Analyser risk_analyser(Fixture *fixture);

/* Analyses `line` and prints every way in which it differs from `expected`, which is written as a
 * catalogue example's is (docs/catalogue.md). True when there is none. */
bool risk_meets(Fixture *fixture, const Analyser *analyser, const char *line, const char *expected);

/* Fails the test unless the line meets the expectation. */
#define assert_risk(fixture, line, expected) assert_true(risk_meets_now(fixture, line, expected))
bool risk_meets_now(Fixture *fixture, const char *line, const char *expected);

/* How many of the lines do not meet the one expectation. Each is printed. */
size_t risk_count_failures(Fixture *fixture, const char *const *lines, size_t count,
                           const char *expected);
