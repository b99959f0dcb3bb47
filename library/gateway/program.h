#pragma once

#include "engine/config/host.h"

/* See Host.gateway_program. */
const char *gateway_program_find(Arena *arena, const Host *host, int *image);
