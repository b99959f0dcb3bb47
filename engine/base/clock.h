/* Clocks, in milliseconds. */
#pragma once

#include <stdint.h>

enum { MS_PER_SECOND = 1000, NS_PER_MS = 1000000 };

/* Since the Unix epoch. It can jump: use it to label things, never to time them. */
int64_t clock_wall_ms(void);

/* For timers. It never jumps, and stands still while the machine is suspended. */
int64_t clock_steady_ms(void);
