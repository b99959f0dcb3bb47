/* ssh knows no proxy variables, so git is told to start it with a ProxyCommand. The scripts travel
 * in the environment: in a file, an earlier command of the session could replace them. */
#pragma once

#include "engine/base/vector.h"

/* Sets GIT_SSH_COMMAND, around the owner's own. `credentials` are base64, as a client sends them.
 */
void proxy_offer_to_ssh(Arena *arena, Strings *environment, int port, const char *credentials);
