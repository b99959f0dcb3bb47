/* An agent's own file tools use the host's /tmp, and its commands the session's private one. The
 * files that those tools name are copied between the two, and no others. No link is followed. */
#pragma once

#include "engine/caps/places.h"

/* Call it for each path that a file tool is about to use, once that is allowed. The tool keeps its
 * path. What a command wrote there is put on the host, unless the host has a file of its own by
 * that name. With `writing`, later commands find what the tool writes. It does nothing for a path
 * outside /tmp or inside the workspace. */
bool agent_tmp_share(Arena *arena, const Places *places, const char *session, const char *path,
                     bool writing, Error *error) MUST_CHECK;

/* Brings in what the tools have written, and returns the paths that mean their
 * copies. One within a path that is `requested` means the host's. */
Strings agent_tmp_collect(Arena *arena, const Host *host, const char *session,
                          const CapSet *requested);
