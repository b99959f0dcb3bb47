/* Amounts as people type them. Each function fails on anything else, and on overflow. */
#pragma once

#include "engine/base/error.h"

#include <stdint.h>

enum { BYTES_PER_MB = 1024 * 1024 };

/* "90", "0.5", "250ms", "30s", "5m", "2 hours", "7d". A bare number is seconds. */
bool quantity_duration_ms(const char *text, int64_t *milliseconds) MUST_CHECK;

/* "512MB", "1.5 GiB", "64k", in powers of 1024. A bare number counts in `bare_unit` bytes. */
bool quantity_bytes(const char *text, int64_t bare_unit, int64_t *bytes) MUST_CHECK;
