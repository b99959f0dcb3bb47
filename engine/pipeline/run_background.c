/* What a background run does beside its command: it lets its requester go, and watches its session.
 */
#include "engine/pipeline/run.h"

#include "engine/approval/live/background.h"
#include "engine/approval/sessions.h"
#include "engine/base/clock.h"

enum {
    SETTLING_MS = 250, /* long enough for a misspelt command to fail in front of its requester */
    SESSION_CHECK_MS = 60 * MS_PER_SECOND,
};

static void wake_by(PollRequest *poll_request, int64_t wait_ms)
{
    if (poll_request->wait_ms < 0 || wait_ms < poll_request->wait_ms) {
        poll_request->wait_ms = wait_ms;
    }
}

static void begin(Run *run, int64_t now_ms)
{
    Error error;
    run->background.settled_ms = now_ms + SETTLING_MS;
    if (!background_claim(run->arena, &run->judge->engine->host, run->judge->session,
                          run->record->id, &error)) {
        strings_push(run->arena, &run->record->notes,
                     str_format(run->arena, "ps could not list its ports: %s", error.message));
    }
}

static void watch_session(Run *run, bool called, int64_t now_ms)
{
    BackgroundRun *background = &run->background;
    if (background->session_over || (!called && now_ms < background->next_check_ms)) {
        return;
    }
    background->next_check_ms = now_ms + SESSION_CHECK_MS;
    bool over = false;
    Error postponed; /* a busy store is no reason to stop a server */
    if (session_end_if_idle(run->store, run->judge->session, &over, &postponed) && over) {
        background->session_over = true;
        strings_push(run->arena, &run->record->notes, "stopped, because its session has ended");
    }
}

void run_background_attend(Run *run, bool called, PollRequest *poll_request)
{
    if (!run->request->background) {
        return;
    }
    BackgroundRun *background = &run->background;
    const int64_t now_ms = clock_steady_ms();
    if (!background->settled_ms) {
        begin(run, now_ms);
    }
    watch_session(run, called, now_ms);
    poll_request->stop = poll_request->stop || background->session_over;
    wake_by(poll_request, SESSION_CHECK_MS);
    if (now_ms < background->settled_ms) {
        wake_by(poll_request, background->settled_ms - now_ms);
    } else if (!background->announced && run->frontend->on_under_way) {
        background->announced = true;
        run->frontend->on_under_way(run->frontend->context, run->record);
    }
}
