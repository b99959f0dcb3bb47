/* Namespaces, a new root, Landlock and seccomp. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Backend LINUX_BACKEND;
