/* The part of `bailiff doctor` for systems that keep user namespaces to programs with a profile. */
#pragma once

#include "engine/base/text.h"

/* What to do about it, or NULL where AppArmor restricts nothing. */
const char *apparmor_advice(Arena *arena);
