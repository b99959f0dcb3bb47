/* Which environment variables a command sees. The lists are in data/environment.yaml. */
#pragma once

#include "engine/caps/capability.h"
#include "engine/config/config.h"

/* True when a shell command gets the variable without asking: the restricted set, the toolchain
 * variables and `environment.allow`. */
bool variable_is_passed(const Config *config, const char *name);

/* The part of the host's environment that these capabilities let through. A CAP_ENV value may be a
 * glob. BAILIFF_ variables never pass. */
Strings variables_for_run(Arena *arena, const Host *host, const Capabilities *capabilities);
