/* How long a held approval and an idle session last, by a wall clock that can be set back. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Long enough for an agent's own prompt, and for the commands that it runs first. */
enum { HOLD_MS = 60 * 60 * 1000 };

/* False for 0, and when the clock has gone back so far that the time left is unknown. */
bool hold_is_current(int64_t until_ms, int64_t now_ms);

enum { SESSION_IDLE_MS = 12 * 60 * 60 * 1000 };

/* Also true when the clock has gone back, since how long it has been idle is then unknown. */
bool session_is_idle(int64_t last_seen_ms, int64_t now_ms);
