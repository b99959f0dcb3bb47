/* The backends built into this program. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Registry BUILT_IN_BACKENDS;
