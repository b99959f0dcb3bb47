/* No isolation: the command is only timed, limited and cleaned up after. */
#pragma once

#include "engine/exec/backend.h"

extern const Backend LOCAL_BACKEND;
