/* Native Windows commands, started from WSL2 through the program in helper/. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Backend WINDOWS_BACKEND;
