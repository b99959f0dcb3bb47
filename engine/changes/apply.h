/* The plans of an apply and of an undo. journal.h carries them out. */
#pragma once

#include "engine/changes/journal/journal.h"
#include "engine/changes/preview_store.h"

/* Each fills in the journal, and fails with the file's name on a conflict that it meets. */
bool apply_prepare(Arena *arena, const Host *host, const StoredPreview *preview, Journal *journal,
                   Error *error) MUST_CHECK;
bool undo_prepare(Arena *arena, const Host *host, int64_t id, Journal *journal, Error *error)
    MUST_CHECK;
