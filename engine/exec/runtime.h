/* The interpreters that run snippets. A snippet reaches one in its arguments, never through a file
 * that something else could change, and leaves stdin free. */
#pragma once

#include "engine/base/vector.h"

typedef enum { RUNTIME_BASH, RUNTIME_SH, RUNTIME_PYTHON, RUNTIME_NODE } Runtime;

extern const char *const RUNTIME_NAMES[];

/* Ignores letter case, and takes "python" for python3. */
bool runtime_find(const char *name, Runtime *runtime) MUST_CHECK;

/* The command that runs `source`. `parameters` are its file's name, or "-", then its arguments. */
Strings runtime_argv(Arena *arena, Runtime runtime, const char *source, const Strings *parameters);
