/* A public request, checked and turned into the engine's. */
#pragma once

#include "engine/include/bailiff.h"
#include "engine/pipeline/request.h"

/* `known` gets the fields that this version has, whichever header the caller was built with. Both
 * results borrow the caller's strings. */
bool request_import(Arena *arena, const BailiffRequest *given, BailiffRequest *known,
                    Request *request, Error *error) MUST_CHECK;
