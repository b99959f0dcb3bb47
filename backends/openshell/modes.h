/* The two ways to run, and the policy of the first. Each function is as its field of Backend. */
#pragma once

#include "engine/sandbox/backend.h"

#define OPENSHELL_NAME "openshell"

/* remote.c */
bool openshell_remote_available(Arena *arena, const Host *host, Error *why) MUST_CHECK;
RunResult openshell_remote_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                                   Error *error);
bool openshell_prune(Arena *arena, const Host *host, Strings *lines, Error *error) MUST_CHECK;

/* policy.c. NULL for network access that a policy cannot express. */
const char *openshell_policy(Arena *arena, const Capabilities *capabilities, Error *error)
    MUST_CHECK;

/* mirror.c. The backend that confines the copy: the first that `auto` could take, or NULL. */
const Backend *openshell_mirror_backend(Arena *arena, const Host *host, Error *why);
RunResult openshell_mirror_execute(Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                                   Error *error);
