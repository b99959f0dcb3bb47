/* The names of the interpreters that run snippets. */
#pragma once

#include "engine/base/vector.h"

typedef enum { RUNTIME_BASH, RUNTIME_SH, RUNTIME_PYTHON, RUNTIME_NODE } Runtime;

extern const char *const RUNTIME_NAMES[];

/* Ignores letter case, and takes "python" for python3. */
bool runtime_find(const char *name, Runtime *runtime) MUST_CHECK;
