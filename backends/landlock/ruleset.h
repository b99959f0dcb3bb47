/* Landlock rulesets, with the rights that the running kernel has. */
#pragma once

#include "backends/common/process/init/setup_failure.h"
#include "engine/base/error.h"
#include "engine/config/host.h"

/* The versions that added something which Bailiff uses. */
enum {
    LANDLOCK_ABI_RENAME = 2,
    LANDLOCK_ABI_TRUNCATE = 3,
    LANDLOCK_ABI_TCP = 4,
    LANDLOCK_ABI_DEVICE_IOCTL = 5,
    LANDLOCK_ABI_SCOPES = 6,
    LANDLOCK_ABI_SOCKETS = 9,
    LANDLOCK_ABI_UDP = 10,
};

/* The kernel's ABI version, or 0 without Landlock. BAILIFF_LANDLOCK_ABI can lower it, which is how
 * the tests stand in for older kernels. */
int landlock_abi(const Host *host);

typedef enum {
    RULE_LIST, /* the names in a directory and below it, but no content */
    RULE_READ,
    RULE_WRITE,
    RULE_CONNECT, /* to a pathname socket that was bound outside the sandbox */
} RuleRight;

typedef struct {
    const char *path; /* a missing one is skipped, and so is one that goes through a link */
    RuleRight right;
} LandlockRule;

/* Landlock knows ports, not addresses: this opens a TCP port on every host. */
typedef struct {
    int port;
    bool may_bind;
} PortRule;

typedef struct {
    int abi;
    VECTOR(LandlockRule) rules;
    VECTOR(PortRule) ports; /* the exceptions to deny_network */
    bool deny_network;      /* TCP from ABI 4, UDP from ABI 10 */
    bool scope_processes;   /* signals and abstract sockets, from ABI 6 */
} Ruleset;

void ruleset_add(Arena *arena, Ruleset *ruleset, const char *path, RuleRight right);

/* Confines the calling process, after no_new_privs. Call it with the standard streams in place: it
 * lets them be opened again as /dev/stdin and the like. Async-signal-safe. */
bool ruleset_apply(const Ruleset *ruleset, SetupFailure *failure) MUST_CHECK;
