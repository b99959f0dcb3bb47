/* Landlock and seccomp, for machines where namespaces cannot be used. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Backend LANDLOCK_BACKEND;
