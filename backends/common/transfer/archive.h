/* Tar archives. Only the helper program bailiff-archive knows the format, so libarchive is never
 * loaded into Bailiff. The helper is confined, and what it says is not believed. */
#pragma once

#include "backends/common/transfer/member.h"
#include "engine/config/host.h"

/* The helper's path. The error says how to get it. */
const char *archive_helper(Arena *arena, const Host *host, Error *error) MUST_CHECK;

/* Makes the archive `path` from the file `frames`, where each frame is followed by its content. */
bool archive_pack(Arena *arena, const Host *host, const char *frames, const char *path,
                  Error *error) MUST_CHECK;

/* Lists the members of the archive `path`, sorted by name, each within its first `length` bytes.
 * Fails on an archive that is cut short, damaged, compressed or sparse, that has a name twice, or
 * that unpacks to more than the limits in transfer.h. */
bool archive_list(Arena *arena, const Host *host, const char *path, size_t length, Members *members,
                  Error *error) MUST_CHECK;

/* Its second half, which checks the frames that the helper wrote. */
bool archive_check_listing(Arena *arena, Mapping listing, size_t length, Members *members,
                           Error *error) MUST_CHECK;
