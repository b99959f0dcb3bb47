/* Who is asking. */
#pragma once

#include "engine/config/host.h"

/* `chosen` if it is not NULL, else BAILIFF_SESSION, else a name for this terminal's session. */
const char *requester_session(Arena *arena, const Host *host, const char *chosen);

/* The name of the nearest program above this process (or this one, if it is embedded) that is not
 * just a shell, or NULL. A process chooses its own name, so this informs the owner and decides
 * nothing. */
const char *requester_name(Arena *arena, const Host *host);
