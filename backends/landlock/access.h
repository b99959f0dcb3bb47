/* The `landlock` backend's filesystem: the host's own, narrowed by allow-only rules.
 *
 *   access_prepare (parent) -> ruleset_apply (the command's process) -> access_finish (parent) */
#pragma once

#include "backends/landlock/ruleset.h"
#include "engine/sandbox/backend.h"

typedef struct Access Access;

/* Fills `ruleset`'s ABI and rules, and leaves its network and process switches to the caller. Makes
 * the session's and the caches' directories, and points TMPDIR and the caches' variables in
 * `environment` at them. The result lives in the arena; after success, always finish it. */
Access *access_prepare(Arena *arena, const RunSpec *spec, Ruleset *ruleset, Strings *environment,
                       Error *error) MUST_CHECK;

/* Once the command has ended: moves aside protected names that it created, and removes scratch
 * files. What it did or could not do is appended to `notes`. */
void access_finish(Access *access, Strings *notes);

/* See Backend.admits. */
bool access_admits(Arena *arena, const Places *places, const Capabilities *capabilities, Error *why)
    MUST_CHECK;

/* Appends what these rules do not enforce on files; see Backend.gaps. */
void access_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                 Strings *gaps);
