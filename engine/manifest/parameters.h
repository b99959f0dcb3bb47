/* The parameters that a manifest declares. */
#pragma once

#include "engine/manifest/manifest.h"

/* Whether that word of its command names a program or a script. */
bool manifest_word_is_code(const Manifest *manifest, size_t position);

/* NULL for a plain parameter, or an unknown one. */
const Binding *manifest_binding(const Manifest *manifest, const char *name);

/* Of bound and plain parameters alike. */
Strings manifest_names(Arena *arena, const Manifest *manifest);
