/* `bailiff preview --request ID`. */
#pragma once

#include "engine/changes/preview_store.h"
#include "engine/pipeline/engine.h"
#include "engine/store/record.h"

/* Has the waiting request previewed by its requester, and waits for that. The record lives in the
 * arena, and has the outcome, exit code and notes of the preview in place of its own. */
bool preview_request(Engine *engine, Arena *arena, int64_t id, Record *record,
                     StoredPreview *preview, Error *error) MUST_CHECK;
