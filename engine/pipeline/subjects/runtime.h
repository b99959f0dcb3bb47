/* The interpreters that run snippets. A snippet reaches one in its arguments, never through a file
 * that something else could change, and leaves stdin free. */
#pragma once

#include "engine/base/vector.h"
#include "engine/config/runtime_name.h"

/* The command that runs `source`. `parameters` are its file's name, or "-", then its arguments. */
Strings runtime_argv(Arena *arena, Runtime runtime, const char *source, const Strings *parameters);
