/* The requester's side of a preview of its waiting request: performing it, keeping the request from
 * expiring meanwhile, and standing in for the run once the preview has been applied. */
#include "engine/pipeline/run.h"

#include "engine/approval/live/previewing.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/pipeline/landing.h"
#include "engine/pipeline/preview.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* Nothing wakes it when a reader lets go, or an applier dies. */
enum { RECHECK_MS = 200 };

typedef struct {
    Run *run;
    int64_t limit_ms; /* on the steady clock */
    WaitResult news;
    bool stopped; /* the preview, by this side */
    Error *error;
} Pause;

static bool has_news(Pause *pause)
{
    Plan plan;
    pause->news = claim_check(pause->run->claim, pause->limit_ms, pause->error);
    if (pause->news == WAIT_GRANTS_CHANGED && !run_is_granted(pause->run, &plan)) {
        pause->news = WAIT_NO_NEWS;
    }
    return pause->news != WAIT_NO_NEWS;
}

static PollRequest before_poll(void *context, bool readable)
{
    Pause *pause = context;
    const Run *run = pause->run;
    const int64_t left_ms = pause->limit_ms - clock_steady_ms();
    if (!pause->stopped && (readable || left_ms <= 0)) {
        pause->stopped = has_news(pause) || !previewing_is_ordered(run->store, run->record->id);
    }
    if (pause->stopped) {
        return (PollRequest){.fd = -1, .wait_ms = -1, .stop = true};
    }
    return (PollRequest){.fd = claim_live(run->claim)->wake_fifo,
                         .wait_ms = run->request->answer_by_ms ? left_ms : -1};
}

static bool check_possible(const Run *run, Error *why)
{
    if (run->request->background) {
        return error_set(why, "a background command has no end to wait for, so it has no preview");
    }
    return preview_possible(run, why);
}

static void report(const Run *run, OrderEnd end, const Error *why)
{
    previewing_report(run->store, run->record->id, end,
                      why ? mask_prose(claim_live(run->claim)->masker, why->message) : NULL);
}

static void discard_preview(const Run *run)
{
    Error stays; /* until old previews are pruned, and it cannot be applied after an answer */
    const bool removed =
        preview_store_remove(run->arena, &run->judge->engine->host, run->record->id, &stays);
    (void)removed;
}

/* A signal meant for the requester ends its request, as it would have during a run. */
static void end_as_signalled(Pause *pause, const RunResult *result)
{
    const RunResult end = {.end = RUN_INTERRUPTED,
                           .ctrl_c = result->ctrl_c,
                           .exit_code = result->exit_code,
                           .duration_ms = NO_DURATION};
    pause->news = run_finish(pause->run, &end, pause->error) ? WAIT_EXPIRED : WAIT_FAILED;
}

static void perform(Pause *pause)
{
    Run *run = pause->run;
    Error why;
    if (!check_possible(run, &why)) {
        report(run, ORDER_REFUSED, &why);
        return;
    }
    discard_preview(run);
    StoredPreview preview;
    RunResult result = {0};
    pause->stopped = false;
    if (preview_perform(run, &(PreviewWatch){.context = pause, .before_poll = before_poll},
                        &preview, &result, &why)) {
        run->previewed = (Replay){.id = preview.id,
                                  .streams = {preview.out, preview.err},
                                  .cut = preview.output_cut,
                                  .result = {.end = preview.timed_out ? RUN_TIMED_OUT : RUN_EXITED,
                                             .exit_code = preview.exit_code,
                                             .duration_ms = result.duration_ms,
                                             .notes = preview.notes}};
        report(run, ORDER_DONE, NULL);
    } else if (pause->stopped) {
        return; /* an order that is there now is a new one */
    } else if (result.end == RUN_INTERRUPTED) {
        end_as_signalled(pause, &result);
    } else {
        report(run, ORDER_FAILED, &why);
    }
}

static void doze(Pause *pause, int input_fd)
{
    struct pollfd sources[] = {{.fd = claim_live(pause->run->claim)->wake_fifo, .events = POLLIN},
                               {.fd = input_fd, .events = POLLIN}};
    if (poll(sources, COUNT_OF(sources), RECHECK_MS) < 0 && errno != EINTR) {
        error_errno(pause->error, "cannot wait for an answer");
        pause->news = WAIT_FAILED;
    } else if (sources[1].revents) {
        pause->news = WAIT_INPUT;
    }
}

static void sit_out(Pause *pause, int input_fd)
{
    Run *run = pause->run;
    const int64_t id = run->record->id;
    while (pause->news == WAIT_NO_NEWS && !has_news(pause)) {
        if (claim_is_reserved(run->claim)) {
            changes_settle(run->judge->engine, id);
            doze(pause, -1);
        } else if (previewing_is_ordered(run->store, id)) {
            perform(pause);
        } else if (previewing_is_held(run->store, id)) {
            doze(pause, input_fd);
        } else {
            return;
        }
    }
}

static int64_t on_wall_clock(int64_t steady_ms)
{
    return steady_ms ? clock_wall_ms() + (steady_ms - clock_steady_ms()) : 0;
}

WaitResult run_pause(Run *run, int64_t *deadline_ms, int input_fd, Error *error)
{
    const int64_t answer_by_ms = run->request->answer_by_ms;
    const int64_t began_ms = clock_steady_ms();
    Pause pause = {.run = run,
                   .limit_ms = answer_by_ms ? answer_by_ms : INT64_MAX,
                   .news = WAIT_NO_NEWS,
                   .error = error};
    if (!claim_move_deadline(run->claim, on_wall_clock(answer_by_ms), error)) {
        return WAIT_FAILED;
    }
    sit_out(&pause, input_fd);
    const int64_t moved_ms = *deadline_ms + (clock_steady_ms() - began_ms);
    *deadline_ms = moved_ms < pause.limit_ms ? moved_ms : pause.limit_ms;
    if (pause.news != WAIT_FAILED &&
        !claim_move_deadline(run->claim, on_wall_clock(*deadline_ms), error)) {
        return WAIT_FAILED;
    }
    return pause.news;
}

void run_leave_queue(const Run *run)
{
    previewing_withdraw(run->store, run->record->id);
    if (run->previewed.id && !run->applied && run->record->answered_by != ANSWERED_BY_NOBODY) {
        discard_preview(run);
    }
}

/* The requester's streams may be non-blocking. */
static void write_patiently(int fd, const Text *text)
{
    for (size_t done = 0; done < text->length;) {
        const ssize_t count = write(fd, text->bytes + done, text->length - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno == EAGAIN) {
            (void)poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1); /* write tells */
        } else if (errno != EINTR) {
            return; /* nobody reads it, and the record has it */
        }
    }
}

void run_replay(const Frontend *frontend, const Replay *replay)
{
    const int fds[] = {frontend->output, frontend->errors};
    for (Stream stream = STREAM_OUTPUT; stream <= STREAM_ERRORS; stream++) {
        const Text *text = &replay->streams[stream];
        if (fds[stream] >= 0) {
            write_patiently(fds[stream], text);
        }
        if (frontend->on_output && text->length) {
            frontend->on_output(frontend->context, stream, text->bytes, text->length);
        }
    }
}

bool run_applied(Run *run, Error *error)
{
    const Replay *replay = &run->previewed;
    Strings *notes = &run->record->notes;
    run->applied = true;
    strings_push(run->arena, notes,
                 "applied from a preview: the owner took its changes, and the command did not run "
                 "again");
    if (replay->cut) {
        strings_push(run->arena, notes, "the preview kept only the end of the output");
    }
    for (size_t i = 0; i < COUNT_OF(replay->streams); i++) {
        text_add_bytes(&run->output, text_string(&replay->streams[i]), replay->streams[i].length);
    }
    if (!run_finish(run, &replay->result, error)) {
        return false;
    }
    if (!run->defers) {
        run_replay(run->frontend, replay);
    }
    return true;
}
