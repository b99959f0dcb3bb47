/* A console on a real store, with no terminal and a clock of its own. */
#pragma once

#include "engine/approval/claim.h"
#include "tests/unit/support/support.h"
#include "tui/console/console.h"

typedef struct {
    Fixture *fixture;
    Arena *arena;
    Engine engine;
    Console *console;
    VECTOR(Claim *) claims;
    int width;
    int height;
    int64_t sleep_ms;
} Desk;

int desk_setup(void **state);
int desk_teardown(void **state);

#define DESK_TEST(function) cmocka_unit_test_setup_teardown(function, desk_setup, desk_teardown)

/* Loads and draws, as the loop does, and returns the screen. */
const char *look(Desk *desk);

/* Looks, and waits until the answer keys work. */
void read_screen(Desk *desk);

void send_keys(Desk *desk, const char *keys, KeyOrigin origin);
void type(Desk *desk, const char *keys);
