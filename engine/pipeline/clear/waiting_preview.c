#include "engine/pipeline/clear/waiting_preview.h"

#include "engine/approval/live/previewing.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/pipeline/context.h"
#include "engine/pipeline/preview.h"
#include "engine/preview/apply_undo.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

/* Nothing wakes the requester when a reader lets go, or an applier dies. */
enum { RECHECK_MS = 200 };

typedef struct {
    const Question *question;
    const Frontend *frontend;
    Store *store;
    Claim *claim;
    int64_t id;
    int64_t limit_ms; /* on the steady clock */
    Replay *previewed;
    WaitResult news;
    bool stopped; /* the preview, by this side */
    Error *error;
} Pause;

static bool has_news(Pause *pause)
{
    pause->news = claim_check(pause->claim, pause->limit_ms, pause->error);
    if (pause->news == WAIT_GRANTS_CHANGED && !question_granted(pause->question)) {
        pause->news = WAIT_NO_NEWS;
    }
    return pause->news != WAIT_NO_NEWS;
}

static PollRequest before_poll(void *context, bool readable)
{
    Pause *pause = context;
    const int64_t left_ms = pause->limit_ms - clock_steady_ms();
    if (!pause->stopped && (readable || left_ms <= 0)) {
        pause->stopped = has_news(pause) || !previewing_is_ordered(pause->store, pause->id);
    }
    if (pause->stopped) {
        return (PollRequest){.fd = -1, .wait_ms = -1, .stop = true};
    }
    return (PollRequest){.fd = claim_live(pause->claim)->wake_fifo,
                         .wait_ms = pause->limit_ms == INT64_MAX ? -1 : left_ms};
}

static void report(const Pause *pause, OrderEnd end, const Error *why)
{
    previewing_report(pause->store, pause->id, end,
                      why ? mask_prose(claim_live(pause->claim)->masker, why->message) : NULL);
}

static void discard_preview(const Recorder *recorder)
{
    Error stays; /* until old previews are pruned, and it cannot be applied after an answer */
    (void)!preview_store_remove(recorder->arena, &recorder->engine->host, recorder->record->id,
                                &stays);
}

/* A signal meant for the requester ends its request, as it would have during a run. */
static void end_as_signalled(Pause *pause, const RunResult *result)
{
    const RunResult end = {
        .end = RUN_INTERRUPTED, .exit_code = result->exit_code, .duration_ms = NO_DURATION};
    frontend_report_ctrl_c(pause->frontend, result);
    pause->news =
        recorder_finish(pause->question->recorder, &end, pause->error) ? WAIT_EXPIRED : WAIT_FAILED;
}

/* The request still waits, so the preview gets neither its streams nor its record. */
static RunResult run_aside(Pause *pause, StoredPreview *preview, Error *why)
{
    const Recorder *waiting = pause->question->recorder;
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing < 0) {
        error_errno(why, "cannot open /dev/null");
        return (RunResult){.end = RUN_FAILED};
    }
    const Frontend silent = {.context = pause, .input = nothing, .before_poll = before_poll};
    Record unstored;
    Recorder aside = recorder_new(waiting->engine, waiting->arena, &unstored);
    recorder_describe(&aside, pause->question->plan);
    unstored.id = pause->id;
    return preview_perform(waiting->arena, pause->question->plan, &silent, &aside, preview, why);
}

static void perform(Pause *pause)
{
    const Recorder *recorder = pause->question->recorder;
    Error why;
    if (!preview_possible(recorder->arena, pause->question->plan, &why)) {
        report(pause, ORDER_REFUSED, &why);
        return;
    }
    discard_preview(recorder);
    StoredPreview preview = {0};
    pause->stopped = false;
    const RunResult result = run_aside(pause, &preview, &why);
    if (preview.id) {
        *pause->previewed = (Replay){.id = preview.id,
                                     .streams = {preview.out, preview.err},
                                     .cut = preview.output_cut,
                                     .result = result};
        pause->previewed->result.end = preview.timed_out ? RUN_TIMED_OUT : RUN_EXITED;
        report(pause, ORDER_DONE, NULL);
    } else if (pause->stopped) {
        return; /* an order that is there now is a new one */
    } else if (result.end == RUN_INTERRUPTED) {
        end_as_signalled(pause, &result);
    } else {
        report(pause, ORDER_FAILED, &why);
    }
}

static void sleep_briefly(Pause *pause, int input_fd)
{
    struct pollfd sources[] = {{.fd = claim_live(pause->claim)->wake_fifo, .events = POLLIN},
                               {.fd = input_fd, .events = POLLIN}};
    if (poll(sources, COUNT_OF(sources), RECHECK_MS) < 0 && errno != EINTR) {
        error_errno(pause->error, "cannot wait for an answer");
        pause->news = WAIT_FAILED;
    } else if (sources[1].revents) {
        pause->news = WAIT_INPUT;
    }
}

static void serve_until_news(Pause *pause, int input_fd)
{
    while (pause->news == WAIT_NO_NEWS && !has_news(pause)) {
        if (claim_is_reserved(pause->claim)) {
            changes_settle(pause->store, pause->id);
            sleep_briefly(pause, -1);
        } else if (previewing_is_ordered(pause->store, pause->id)) {
            perform(pause);
        } else if (previewing_is_held(pause->store, pause->id)) {
            sleep_briefly(pause, input_fd);
        } else {
            return;
        }
    }
}

static int64_t on_wall_clock(int64_t steady_ms)
{
    return steady_ms ? clock_wall_ms() + (steady_ms - clock_steady_ms()) : 0;
}

WaitResult waiting_preview_serve(Question *question, const Frontend *frontend, int input_fd,
                                 Replay *previewed, Error *error)
{
    const Recorder *recorder = question->recorder;
    const int64_t answer_by_ms = question->plan->context->request->wait.answer_by_ms;
    const int64_t began_ms = clock_steady_ms();
    Pause pause = {.question = question,
                   .frontend = frontend,
                   .store = recorder->engine->store,
                   .claim = recorder->claim,
                   .id = recorder->record->id,
                   .limit_ms = answer_by_ms ? answer_by_ms : INT64_MAX,
                   .previewed = previewed,
                   .news = WAIT_NO_NEWS,
                   .error = error};
    if (!claim_move_deadline(pause.claim, on_wall_clock(answer_by_ms), error)) {
        return WAIT_FAILED;
    }
    serve_until_news(&pause, input_fd);
    const int64_t moved_ms = question->deadline_ms + (clock_steady_ms() - began_ms);
    question->deadline_ms = moved_ms < pause.limit_ms ? moved_ms : pause.limit_ms;
    if (pause.news != WAIT_FAILED &&
        !claim_move_deadline(pause.claim, on_wall_clock(question->deadline_ms), error)) {
        return WAIT_FAILED;
    }
    return pause.news;
}

void waiting_preview_withdraw(const Recorder *recorder, const Replay *previewed, bool applied)
{
    previewing_withdraw(recorder->engine->store, recorder->record->id);
    if (previewed->id && !applied && recorder->record->answered_by != ANSWERED_BY_NOBODY) {
        discard_preview(recorder);
    }
}

bool waiting_preview_record(Recorder *recorder, const Replay *applied, Error *error)
{
    recorder_note(recorder, "applied from a preview: the owner took its changes, and the command "
                            "did not run again");
    if (applied->cut) {
        recorder_note(recorder, "the preview kept only the end of the output");
    }
    for (size_t i = 0; i < COUNT_OF(applied->streams); i++) {
        recorder_add_output(recorder, text_string(&applied->streams[i]),
                            applied->streams[i].length);
    }
    return recorder_finish(recorder, &applied->result, error);
}
