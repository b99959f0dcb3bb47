/* No isolation: the command is only timed, limited and cleaned up after. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Backend LOCAL_BACKEND;
