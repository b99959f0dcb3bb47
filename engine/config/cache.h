/* config.cache, in the state directory: large settings, parsed, checked and indexed. It is used
 * only by the program that wrote it, and for the very bytes that it was made from. */
#pragma once

#include "engine/config/config.h"

/* As config_load(), but may leave the rules in `config->index`. A cache that is damaged or cannot
 * be written costs only time. */
bool config_load_cached(Arena *arena, const Host *host, Config *config, Error *error) MUST_CHECK;
