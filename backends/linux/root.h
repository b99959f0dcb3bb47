/* The `linux` backend's filesystem: a new root built from an allowlist of mounts, with Landlock on
 * top.
 *
 *   root_prepare (parent) -> root_enter (first process of the namespaces)
 *     -> root_restrict (the command's process) -> root_finish (parent, once all have ended) */
#pragma once

#include "backends/common/process/init/setup_failure.h"
#include "backends/common/process/supervisor.h"
#include "backends/linux/root_mounts.h"
#include "engine/sandbox/backend.h"

typedef struct Root Root;

/* Plans the mounts, makes the host directories that they need, and adds to `environment` what the
 * command must know of them. The result lives in the arena; after success, always finish it. */
Root *root_prepare(Arena *arena, const RunSpec *spec, Strings *environment, Error *error)
    MUST_CHECK;

/* For Confinement.monitor: see guard/watch.h. */
const Monitor *root_watch(Root *root, bool has_anchor) NEVER_NULL;

/* For a backend that builds the mounts another way, in place of root_enter(). It is lent. */
const Layout *root_layout(const Root *root);

/* In new user, mount and PID namespaces, with the ids mapped, their own /proc mounted and
 * capabilities still held: builds the root, with its own /dev and /dev/pts, moves into it and
 * changes to the working directory. Async-signal-safe. */
bool root_enter(const Root *root, SetupFailure *failure) MUST_CHECK;

/* After no_new_privs: applies Landlock, if the kernel has it. Async-signal-safe. */
bool root_restrict(const Root *root, SetupFailure *failure) MUST_CHECK;

/* Lands staged files, moves aside protected names that the run created, and removes scratch files.
 * What it did or could not do is appended to `notes`. */
void root_finish(Root *root, Strings *notes);

/* Appends what this filesystem does not enforce; see Backend.gaps. */
void root_gaps(Arena *arena, const Places *places, const Capabilities *capabilities, Strings *gaps);
