/* Memory for secrets. A sandbox's init process is a fork, and must not have a copy of them. */
#pragma once

#include "engine/base/arena.h"

/* A child arena whose memory no fork inherits, and whose content is gone once it is freed. */
Arena *secret_arena(Arena *parent) NEVER_NULL;
