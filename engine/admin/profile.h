/* What a backend would be told for a request. Nothing runs, and nothing is recorded. */
#pragma once

#include "engine/pipeline/engine.h"
#include "engine/pipeline/request.h"

/* As if the owner approved all that it asks for. The backend need not be available. */
const char *profile_request(Engine *engine, Arena *arena, const Backend *backend,
                            const Request *request, Error *error) MUST_CHECK;
