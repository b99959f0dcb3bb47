/* A run has either no network or all of the host's. */
#pragma once

#include "engine/caps/capability.h"

bool network_is_shared(const Capabilities *capabilities);

/* Appends what that leaves open; see Backend.gaps. */
void network_gaps(Arena *arena, const Capabilities *capabilities, Strings *gaps);
