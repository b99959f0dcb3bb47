#include "engine/approval/live/background.h"

#include "engine/approval/live/live.h"
#include "engine/approval/live/request_state.h"
#include "engine/approval/session_paths.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <inttypes.h>
#include <unistd.h>

static bool runs_in_background(const Record *record)
{
    return record->outcome == OUTCOME_RUNNING && record->capabilities.background;
}

bool background_stop_all(Store *store, Arena *arena, const char *session, Error *error)
{
    Records live = {0};
    if (!requests_of_session(store, arena, session, &live, error)) {
        return false;
    }
    for (size_t i = 0; i < live.count; i++) {
        if (runs_in_background(&live.items[i])) {
            (void)live_order_stop(store, live.items[i].id); /* it may just have ended */
        }
    }
    return true;
}

bool background_session_is_busy(Store *store, Arena *arena, const char *session, bool *busy,
                                Error *error)
{
    Records live = {0};
    *busy = false;
    if (!requests_of_session(store, arena, session, &live, error)) {
        return false;
    }
    for (size_t i = 0; i < live.count; i++) {
        *busy = *busy || !runs_in_background(&live.items[i]);
    }
    return true;
}

static const char *claim_path(Arena *arena, const Host *host, const char *session, int64_t id)
{
    return str_format(arena, "%s/run-%" PRId64, session_agent_directory(arena, host, session), id);
}

bool background_claim(Arena *arena, const Host *host, const char *session, int64_t id, Error *error)
{
    const char *path = claim_path(arena, host, session, id);
    return directory_make(arena, path_parent(arena, path), error) &&
           (symlink(str_format(arena, "%d", (int)getpid()), path) == 0 ||
            error_errno(error, "cannot create %s", path));
}

int64_t background_supervisor(Arena *arena, const Host *host, const char *session, int64_t id)
{
    char target[sizeof "2147483647"] = "";
    int64_t supervisor = 0;
    return readlink(claim_path(arena, host, session, id), target, sizeof target - 1) > 0 &&
                   str_to_number(target, &supervisor)
               ? supervisor
               : 0;
}

void background_withdraw(const Store *store, Arena *arena, const Record *record)
{
    const Host *host = store->host;
    const int64_t supervisor =
        record->session ? background_supervisor(arena, host, record->session, record->id) : 0;
    if (!supervisor) {
        return;
    }
    const char *directory = session_ports_directory(arena, host, record->session);
    const char *ending = str_format(arena, ".%" PRId64, supervisor);
    Strings names = {0};
    Error none;
    const bool listed = directory_list(arena, directory, &names, &none);
    /* Whatever stays goes with the session. */
    for (size_t i = 0; listed && i < names.count; i++) {
        if (str_ends_with(names.items[i], ending)) {
            (void)unlink(path_join(arena, directory, names.items[i]));
        }
    }
    (void)unlink(claim_path(arena, host, record->session, record->id));
}
