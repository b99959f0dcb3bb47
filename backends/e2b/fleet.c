#include "backends/e2b/fleet.h"

#include "backends/common/process/helper.h"
#include "backends/e2b/job.h"
#include "backends/e2b/slot.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>

enum { MOST_AT_ONCE = 32, DESTROY_PATIENCE_MS = 3 * 60 * 1000 };

static const char *fleet_directory(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, "e2b");
}

static const char *session_prefix(Arena *arena, const char *session_tmp)
{
    return str_format(arena, "%s-", path_name(session_tmp));
}

bool fleet_lease(Arena *arena, const RunSpec *spec, Lease *lease, Error *error)
{
    const char *directory = fleet_directory(arena, spec->places->host);
    if (!directory_make(arena, directory, error)) {
        return false;
    }
    const char *workspace = spec->workspace_cache ? path_name(spec->workspace_cache) : "tool";
    for (int number = 0; number < MOST_AT_ONCE; number++) {
        lease->path = str_format(arena, "%s/%s%s-%d" SLOT_SUFFIX, directory,
                                 session_prefix(arena, spec->session_tmp), workspace, number);
        lease->spare = number > 0;
        lease->lock = slot_lock(arena, lease->path, false);
        if (lease->lock >= 0) {
            return true;
        }
        if (errno != EWOULDBLOCK) {
            return error_errno(error, "cannot lock %s", lease->path);
        }
    }
    return error_set(error, "this session already has %d commands running on E2B", MOST_AT_ONCE);
}

const char *fleet_helper(Arena *arena, const Host *host, Error *error)
{
    const char *helper = helper_find(arena, host, E2B_HELPER);
    if (!helper) {
        error_set(error, "its helper, " E2B_HELPER ", is missing; install libcurl's headers "
                         "(libcurl4-openssl-dev), then build and install Bailiff again");
    }
    return helper;
}

bool fleet_call(Arena *arena, const Host *host, ClientCall call, Strings *notes, bool *stopped,
                Error *error)
{
    const char *helper = fleet_helper(arena, host, error);
    if (!helper) {
        return false;
    }
    Strings argv = STRINGS(arena, helper);
    strings_extend(arena, &argv, &call.argv);
    call.argv = argv;
    ClientReply reply = {0};
    if (!client_call(arena, host, &call, &reply, error)) {
        if (stopped) {
            *stopped = reply.stopped;
        }
        return false;
    }
    const Strings lines = strings_split(arena, text_string(&reply.out), '\n');
    strings_extend(arena, notes, &lines);
    if (reply.exit_code != 0 && reply.err.length == 0) {
        return error_set(error, E2B_HELPER " ended with status %d", reply.exit_code);
    }
    return reply.exit_code == 0 || error_set(error, "%s", str_trim(arena, text_string(&reply.err)));
}

static bool list_slots(Arena *arena, const Host *host, const char *prefix, Strings *slots,
                       Error *error)
{
    const char *directory = fleet_directory(arena, host);
    Strings names = {0};
    if (!directory_list(arena, directory, &names, error)) {
        return false;
    }
    for (size_t i = 0; i < names.count; i++) {
        if (str_starts_with(names.items[i], prefix) && str_ends_with(names.items[i], SLOT_SUFFIX)) {
            strings_push(arena, slots, path_join(arena, directory, names.items[i]));
        }
    }
    return true;
}

bool fleet_status(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    Strings slots = {0};
    if (!list_slots(arena, host, "", &slots, error)) {
        return false;
    }
    for (size_t i = 0; i < slots.count; i++) {
        const Sandbox sandbox = slot_read(arena, slots.items[i]);
        if (sandbox.id) {
            strings_pushf(arena, lines, "sandbox %s: %s", sandbox.id,
                          sandbox.busy ? "in use" : "idle, unless it has expired");
        }
    }
    if (slots.count == 0) {
        strings_push(arena, lines, "no sandbox is kept");
    }
    return true;
}

/* One failure does not spare the other sandboxes. */
static bool destroy_all(Arena *arena, const Host *host, const char *prefix, bool also_in_use,
                        Strings *lines, Error *error)
{
    Strings slots = {0};
    bool succeeded = list_slots(arena, host, prefix, &slots, error);
    for (size_t i = 0; i < slots.count; i++) {
        const ClientCall call = {.argv = STRINGS(arena, "destroy", slots.items[i]),
                                 .timeout_ms = DESTROY_PATIENCE_MS};
        int lock = slot_lock(arena, slots.items[i], false);
        if ((lock >= 0 || also_in_use) && !fleet_call(arena, host, call, lines, NULL, error)) {
            succeeded = false;
        }
        slot_unlock(arena, slots.items[i], &lock);
    }
    return succeeded;
}

bool fleet_reset(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    return destroy_all(arena, host, "", true, lines, error);
}

bool fleet_prune(Arena *arena, const Host *host, Strings *lines, Error *error)
{
    return destroy_all(arena, host, "", false, lines, error);
}

bool fleet_end_session(Arena *arena, const Host *host, const char *session_tmp, Strings *lines,
                       Error *error)
{
    return destroy_all(arena, host, session_prefix(arena, session_tmp), true, lines, error);
}
