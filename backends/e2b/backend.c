#include "backends/e2b/backend.h"

#include "backends/common/transfer/transfer.h"
#include "backends/e2b/execute.h"
#include "backends/e2b/fleet.h"
#include "backends/e2b/job.h"
#include "engine/config/address.h"

static const BackendSetting SETTINGS[] = {
    {.name = "template", .kind = SETTING_TEXT},
    {.name = "reuse", .kind = SETTING_SWITCH},
    {.name = "idle_timeout", .kind = SETTING_DURATION},
    {0},
};

/* Not GUARD_LISTED_HOSTS, because E2B's rules know no ports. */
static unsigned e2b_guards(const Host *host)
{
    (void)host;
    return GUARD_WRITES | GUARD_READS | GUARD_NETWORK | GUARD_PROTECTED_NAMES |
           GUARD_SENSITIVE_PATHS | GUARD_PRIVATE_TMP | GUARD_SOCKETS | GUARD_PROCESSES;
}

static void e2b_gaps(Arena *arena, const Places *places, const Capabilities *capabilities,
                     Strings *gaps)
{
    transfer_gaps(arena, places, capabilities, gaps);
    strings_push(arena, gaps, "memory and processes are limited only by the E2B template");
    if (!capabilities || capset_has_kind(&capabilities->access, CAP_NET)) {
        strings_push(arena, gaps,
                     "E2B filters the network: a granted host is open on every port, and "
                     "connections are not recorded");
    }
    if (!places || setting_switch(places->host, "e2b", "reuse", true)) {
        strings_push(arena, gaps,
                     "what a command changes outside the workspace's copy reaches the session's "
                     "later commands, whatever their access");
    }
    if (capabilities && !capabilities->may_fork) {
        strings_push(arena, gaps, "the command can start other processes");
    }
}

static bool e2b_admits(Arena *arena, const Places *places, const Capabilities *capabilities,
                       Error *why)
{
    if (capset_has(&capabilities->access, CAP_ENV, E2B_KEY_VARIABLE)) {
        return error_set(why, E2B_KEY_VARIABLE " is never given to a command on E2B");
    }
    const Strings hosts = capset_values(arena, &capabilities->access, CAP_NET);
    for (size_t i = 0; i < hosts.count; i++) {
        Address address;
        if (address_parse(hosts.items[i], &address) && address_is_local(address.host)) {
            return error_set(why, "%s is a local address, which a sandbox on E2B cannot reach",
                             hosts.items[i]);
        }
    }
    return transfer_admits(arena, places, capabilities, why);
}

const Backend E2B_BACKEND = {
    .name = "e2b",
    .summary = "a cloud sandbox from E2B, on a copy of the workspace",
    .checked = "against a stand-in",
    .settings = SETTINGS,
    .strength = 70,
    .remote = true,
    .available = e2b_available,
    .guards = e2b_guards,
    .gaps = e2b_gaps,
    .admits = e2b_admits,
    .execute = e2b_execute,
    .status = fleet_status,
    .reset = fleet_reset,
    .prune = fleet_prune,
    .end_session = fleet_end_session,
};
