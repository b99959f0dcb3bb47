/* The time by which things are removed for their age. A clock that has leapt ahead may be wrong,
 * and what is removed does not come back, so such a clock is believed only a day later. */
#pragma once

#include "engine/config/host.h"

#include <stdint.h>

/* The wall clock's time, or while that is in doubt, the last time that was not. It needs neither
 * the database nor free space. */
int64_t retention_clock_ms(Arena *arena, const Host *host);
