/* A preview's manifest. Its first line is "VERSION DISK_BYTES SIGNATURE". What is signed follows: a
 * line of JSON for the preview, one for each change, and then both output streams as they were. */
#pragma once

#include "engine/changes/preview_store.h"
#include "engine/store/key.h"

Text preview_manifest_encode(Arena *arena, const Key *key, const StoredPreview *preview);

/* Fills a preview whose id and directories are already set. */
bool preview_manifest_decode(Arena *arena, const Key *key, const Text *manifest,
                             StoredPreview *preview, Error *error) MUST_CHECK;

/* What the preview takes on disk, by the unverified start of its manifest; 0 if it does not say. */
int64_t preview_manifest_claimed_bytes(Arena *arena, const char *start);
