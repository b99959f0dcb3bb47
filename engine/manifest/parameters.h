/* The parameters that a manifest declares. */
#pragma once

#include "engine/manifest/manifest.h"

/* NULL for a plain parameter, or an unknown one. */
const Binding *manifest_binding(const Manifest *manifest, const char *name);

/* Of bound and plain parameters alike. */
Strings manifest_names(Arena *arena, const Manifest *manifest);
