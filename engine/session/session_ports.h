/* The ports on which a session's background runs listen. Its other commands find them on their own
 * loopback, so naming one is no request for the host's. */
#pragma once

#include "engine/approval/live/background.h"
#include "engine/risk/analysis.h"

Strings session_ports_of_run(Arena *arena, const Host *host, const char *session, int64_t id);

/* Takes out of the needs the loopback ports on which the session's runs listen now. A client that
 * does nothing else becomes safe. */
void session_ports_settle(Arena *arena, const Host *host, const char *session, Analysis *analysis);
