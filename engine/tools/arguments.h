/* A tool's argv for one run. */
#pragma once

#include "engine/manifest/bindings.h"
#include "engine/manifest/declaration.h"

/* Fills the command's placeholders. The program stays as it was written, unless that is a path. */
bool arguments_fill(Arena *arena, const Places *places, const Declaration *declaration,
                    const Resolved *resolved, Strings *argv, Error *error) MUST_CHECK;
