/* The backends built into this program. */
#pragma once

#include "engine/exec/backend.h"

extern const Registry BUILT_IN_BACKENDS;
