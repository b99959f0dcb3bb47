#include "engine/approval/lifetimes.h"

enum { CLOCK_TOLERANCE_MS = 5 * 60 * 1000 }; /* a correction this small is no jump */

bool hold_is_current(int64_t until_ms, int64_t now_ms)
{
    return now_ms < until_ms && until_ms - now_ms < (int64_t)HOLD_MS * 2;
}

bool session_is_idle(int64_t last_seen_ms, int64_t now_ms)
{
    return last_seen_ms <= now_ms - SESSION_IDLE_MS || last_seen_ms > now_ms + CLOCK_TOLERANCE_MS;
}
