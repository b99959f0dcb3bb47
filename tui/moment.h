/* A moment in the past, as people type it on the command line and in the console. */
#pragma once

#include "engine/base/error.h"

#include <stdint.h>

#define MOMENT_FORMS "a date (2026-03-01), a date and time (2026-03-01T14:05) or an age (2h)"

/* Reads "2026-03-01", "2026-03-01 14:05[:09][Z|+02:00]" or an age such as "2h". A time without a
 * zone is local. */
bool moment_parse(const char *text, int64_t *time_ms) MUST_CHECK;
