/* Keeps a run's guards in force while the owner works beside it. It watches their directories with
 * inotify, mounts a guard again when the host has replaced what was under it, guards what the host
 * creates, and stops a run that may have used the gap in between.
 *
 *   guard_watch_open -> supervise() with its monitor -> guard_watch_finish */
#pragma once

#include "backends/common/process/supervisor.h"
#include "engine/sandbox/view/view.h"

typedef struct GuardWatch GuardWatch;

/* Call it before the sandbox is built. `has_anchor` is true when the sandbox's init process is not
 * the supervisor's child, but that child's second. It borrows the spec. */
GuardWatch *guard_watch_open(Arena *arena, const RunSpec *spec, const FsView *view, bool has_anchor)
    NEVER_NULL;

const Monitor *guard_watch_monitor(GuardWatch *watch) NEVER_NULL;

/* For Layout.events. */
int guard_watch_events(const GuardWatch *watch);

/* Puts back what the run wrote over, and returns the guarded paths that the host created. */
Strings guard_watch_finish(GuardWatch *watch, Strings *notes);
