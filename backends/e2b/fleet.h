/* The sandboxes that this owner's sessions keep, and the helper program that reaches them. */
#pragma once

#include "backends/common/transfer/client.h"

typedef struct {
    const char *path;
    int lock;
    bool spare; /* the session's usual sandbox was in use */
} Lease;

/* Locks the first free slot of the run's session and workspace. Release it with slot_unlock(). */
bool fleet_lease(Arena *arena, const RunSpec *spec, Lease *lease, Error *error) MUST_CHECK;

/* The helper's path, or NULL with an error. */
const char *fleet_helper(Arena *arena, const Host *host, Error *error);

/* Runs the helper, whose own path `call.argv` leaves out, and appends its notes. `stopped` may be
 * NULL; otherwise it is set when the owner stopped the run. */
bool fleet_call(Arena *arena, const Host *host, ClientCall call, Strings *notes, bool *stopped,
                Error *error) MUST_CHECK;

BackendChore fleet_status;
BackendChore fleet_reset; /* destroys every sandbox */
BackendChore fleet_prune; /* destroys those that no run is using */
bool fleet_end_session(Arena *arena, const Host *host, const char *session_tmp, Strings *lines,
                       Error *error) MUST_CHECK;
