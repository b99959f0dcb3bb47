#include "engine/pipeline/execute/background.h"

#include "engine/approval/live/background.h"
#include "engine/approval/sessions.h"
#include "engine/base/clock.h"

enum {
    SETTLING_MS = 250, /* long enough for a misspelt command to fail in front of its requester */
    SESSION_CHECK_MS = 60 * MS_PER_SECOND,
};

static void begin(BackgroundRun *run, int64_t now_ms)
{
    Recorder *recorder = run->recorder;
    Error error;
    run->settled_ms = now_ms + SETTLING_MS;
    if (!background_claim(recorder->arena, &recorder->engine->host, run->session,
                          recorder->record->id, &error)) {
        error_prefix(&error, "ps could not list its ports");
        recorder_note(recorder, error.message);
    }
}

static void watch_session(BackgroundRun *run, bool woken, int64_t now_ms)
{
    Recorder *recorder = run->recorder;
    if (run->session_over || (!woken && now_ms < run->next_check_ms)) {
        return;
    }
    run->next_check_ms = now_ms + SESSION_CHECK_MS;
    bool over = false;
    Error postponed; /* a busy store is no reason to stop a server */
    if (session_end_if_idle(recorder->engine->store, run->session, &over, &postponed) && over) {
        run->session_over = true;
        recorder_note(recorder, "stopped, because its session has ended");
    }
}

void background_run_poll(BackgroundRun *run, bool woken, PollRequest *request)
{
    const int64_t now_ms = clock_steady_ms();
    if (!run->settled_ms) {
        begin(run, now_ms);
    }
    watch_session(run, woken, now_ms);
    request->stop = request->stop || run->session_over;
    poll_request_wake_by(request, SESSION_CHECK_MS);
    if (now_ms < run->settled_ms) {
        poll_request_wake_by(request, run->settled_ms - now_ms);
    } else if (!run->announced && run->frontend->on_under_way) {
        run->announced = true;
        run->frontend->on_under_way(run->frontend->context, run->recorder->record);
    }
}
