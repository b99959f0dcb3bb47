/* A console on a real store, with no terminal and a clock of its own. */
#pragma once

#include "engine/approval/claim.h"
#include "tests/unit/support/support.h"
#include "tui/console/console.h"

typedef struct {
    Fixture *base;
    Arena *arena;
    Engine engine;
    Console *console;
    VECTOR(Claim *) claims;
    int width;
    int height;
    int64_t sleep_ms;
} ConsoleFixture;

int console_fixture_setup(void **state);
int console_fixture_teardown(void **state);

#define CONSOLE_TEST(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, console_fixture_setup, console_fixture_teardown)

/* Loads and draws, as the loop does, and returns the screen. */
const char *look(ConsoleFixture *fixture);

/* Looks, and waits until the answer keys work. */
void read_screen(ConsoleFixture *fixture);

void send_keys(ConsoleFixture *fixture, const char *keys, KeyOrigin origin);
void type(ConsoleFixture *fixture, const char *keys);
