/* Runs each command in an E2B cloud sandbox, on a copy of the workspace. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Backend E2B_BACKEND;
