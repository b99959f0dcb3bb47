/* Shared by the unit tests. Include it in place of cmocka.h. */
#pragma once

#include "engine/base/text.h"
#include "engine/risk/analysis.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* No skip of a unit test is expected, so under CI=true it is a failure. */
#undef skip
#define skip() skip_unless_ci(__FILE__, __LINE__)
void skip_unless_ci(const char *file, int line);

/* A scratch machine for one test. It is removed afterwards. */
typedef struct {
    Arena *arena;
    const char *root;      /* holds the three below, Bailiff's directory, and nothing else */
    const char *home;      /* root/home */
    const char *workspace; /* root/home/project: the cwd, with a .git directory */
    const char *outside;   /* root/outside */
    Host host;
    Error error;
} Fixture;

int fixture_setup(void **state);
int fixture_teardown(void **state);

/* For a test whose `*state` is a Fixture. */
#define FIXTURE_TEST(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, fixture_setup, fixture_teardown)

/* Writes a file, and its directories. A relative path is in the workspace, and ~ is the home.
 * Returns the absolute path. */
const char *fixture_write(Fixture *fixture, const char *path, const char *content);
const char *fixture_path(Fixture *fixture, const char *path);

/* Writes config.yaml. */
void fixture_configure(Fixture *fixture, const char *yaml);

/* From the files as they are now. */
const Config *fixture_config(Fixture *fixture);
Places *fixture_places(Fixture *fixture);

#define assert_contains(haystack, needle) check_contains((haystack), (needle), __FILE__, __LINE__)
void check_contains(const char *haystack, const char *needle, const char *file, int line);

/* Fails the test with the error's message unless `succeeded`. */
#define assert_ok(fixture, succeeded) check_ok((succeeded), &(fixture)->error, __FILE__, __LINE__)
void check_ok(bool succeeded, const Error *error, const char *file, int line);
