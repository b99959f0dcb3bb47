/* Whether the owner has a console open. Each console holds a lock, which the kernel drops when its
 * process ends, however that happens. */
#pragma once

#include "engine/store/store.h"

/* Returns a descriptor to keep open for as long as the console is, or -1. */
int presence_announce(const Store *store, Error *error) MUST_CHECK;

/* Not for a process that has announced itself, which would lose its lock. */
bool presence_detect(const Store *store);
