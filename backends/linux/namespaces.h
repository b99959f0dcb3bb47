/* The `linux` backend's namespaces, from inside their first process.
 *
 *   namespaces_plan (parent) -> fork with NAMESPACE_FLAGS -> namespaces_enter */
#pragma once

#include "backends/linux/root.h"

#include <sched.h>

#define NAMESPACE_FLAGS                                                                            \
    (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWNET)

typedef struct {
    const char *uid_map;
    const char *gid_map;
} Namespaces;

Namespaces namespaces_plan(Arena *arena);

/* Maps the ids, sends the network as REPORT_NETWORK and enters `root`. See Confinement.enter.
 * Async-signal-safe.
 */
bool namespaces_enter(const Namespaces *namespaces, const Root *root, int channel,
                      SetupFailure *failure) MUST_CHECK;

/* Tries, in a child, every step on which a run would give up on this backend. */
bool namespaces_probe(Arena *arena, Error *why) MUST_CHECK;
