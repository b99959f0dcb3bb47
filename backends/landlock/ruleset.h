/* Landlock rulesets, with the rights that the running kernel has. */
#pragma once

#include "backends/process/setup_failure.h"
#include "engine/base/error.h"
#include "engine/config/host.h"

/* The kernel's ABI version, or 0 without Landlock. BAILIFF_LANDLOCK_ABI can lower it, which is how
 * the tests stand in for older kernels. */
int landlock_abi(const Host *host);

typedef struct {
    const char *path; /* a missing one is skipped */
    bool writable;
} LandlockRule;

typedef struct {
    int abi;
    VECTOR(LandlockRule) rules;
    bool deny_network;    /* TCP from ABI 4, UDP from ABI 10 */
    bool scope_processes; /* signals and abstract sockets, from ABI 6 */
} Ruleset;

/* Confines the calling process, after no_new_privs. Async-signal-safe. */
bool ruleset_apply(const Ruleset *ruleset, SetupFailure *failure) MUST_CHECK;
