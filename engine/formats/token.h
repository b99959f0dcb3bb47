/* How tokens look, and where an address carries one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A piece of someone else's string. */
typedef struct {
    const char *start;
    size_t length;
} Slice;

/* Twelve letters and digits in a row, with both among them, are seldom a word or a name. */
enum { SHORTEST_RANDOM_RUN = 12 };

/* The first such run of at least `shortest` bytes. Its length is 0 when there is none. */
Slice token_random_run(Slice text, size_t shortest);

/* What stands between :// and @ in the first address that has it. `start` is NULL without one. */
Slice token_url_userinfo(const char *text);

/* What follows the colon in user:password. `start` is NULL without a colon. */
Slice token_password(Slice userinfo);
