/* What the owner must know to trust a preview: where it differs from a real run. */
#pragma once

#include "engine/changes/preview_store.h"
#include "engine/denials/attempt.h"

/* Appends what is `wanted` and the run lacked, and what the sandbox refused the command. */
void preview_note_wants(Arena *arena, const Capabilities *wanted, Confines *confines,
                        const Connections *connections, StoredPreview *preview);

/* Appends the limits of an unprivileged overlay that the command ran into. Call it before sealing.
 */
void preview_note_overlay(Arena *arena, StoredPreview *preview);

/* Appends what the command left in /tmp, whose writes went to the directory `written`. */
void preview_note_tmp(Arena *arena, const char *written, StoredPreview *preview);
