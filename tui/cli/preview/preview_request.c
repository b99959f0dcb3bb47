#include "tui/cli/preview/preview_request.h"

#include "engine/approval/live/previewing.h"
#include "engine/approval/watch.h"
#include "engine/preview/pending_preview.h"
#include "engine/store/history.h"

#include <inttypes.h>
#include <signal.h>

static volatile sig_atomic_t interrupted;

static void note_signal(int number)
{
    (void)number; /* each means the same */
    interrupted = 1;
}

/* They arrive only while it sleeps, so that none is missed. `sleeping` is the mask until now. */
static bool catch_signals(sigset_t *sleeping, Error *error)
{
    static const int CAUGHT[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND};
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(CAUGHT); i++) {
        if (sigaddset(&blocked, CAUGHT[i]) != 0 || sigaction(CAUGHT[i], &action, NULL) != 0) {
            return error_errno(error, "cannot handle signals");
        }
    }
    return sigprocmask(SIG_BLOCK, &blocked, sleeping) == 0 ||
           error_errno(error, "cannot block signals");
}

static bool await_preview(Store *store, Watch *watch, int64_t id, const sigset_t *sleeping,
                          Error *error)
{
    PreviewState state = pending_preview_state(store, id, error);
    while (state == PREVIEW_UNDER_WAY) {
        WatchEvents events;
        if (!watch_wait(watch, -1, -1, sleeping, &events, error)) {
            return false;
        }
        if (interrupted) {
            previewing_cancel(store, id);
        }
        state = pending_preview_state(store, id, error);
    }
    if (state == PREVIEW_NOT_ASKED) {
        return error_set(error, "the preview was cancelled, and request #%" PRId64 " waits on", id);
    }
    return state == PREVIEW_READY;
}

static bool ask_and_wait(Store *store, Watch *watch, int64_t id, Error *error)
{
    sigset_t sleeping;
    if (!catch_signals(&sleeping, error)) {
        return false;
    }
    const bool ready =
        pending_preview_ask(store, id, error) && await_preview(store, watch, id, &sleeping, error);
    (void)sigprocmask(SIG_SETMASK, &sleeping, NULL); /* it has worked once */
    return ready;
}

bool preview_request(Engine *engine, Arena *arena, int64_t id, Record *record,
                     StoredPreview *preview, Error *error)
{
    Store *store = engine_store(engine, error);
    Watch *watch = store ? watch_open(store, arena, error) : NULL;
    const bool ready = watch && ask_and_wait(store, watch, id, error);
    watch_close(watch);
    if (!ready || !preview_store_load(arena, &engine->host, id, preview, error) ||
        !history_get(store, arena, id, record, error)) {
        return false;
    }
    record->outcome = preview->timed_out ? OUTCOME_TIMEOUT : OUTCOME_SUCCESS;
    record->exit_code = preview->exit_code;
    record->notes = preview->notes;
    return true;
}
