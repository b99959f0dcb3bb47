#include "engine/pipeline/preview.h"

#include "engine/base/path.h"
#include "engine/pipeline/context.h"
#include "engine/pipeline/execute.h"
#include "engine/preview/notes.h"
#include "engine/sandbox/scratch.h"
#include "engine/sandbox/secret_files.h"

typedef struct {
    const Plan *wanted;
    const Frontend *frontend;
    Recorder *recorder;
    StoredPreview *preview;
    RunResult result;
    Scratch scratch;
} PreviewRun;

bool preview_possible(Arena *arena, const Plan *wanted, Error *why)
{
    const Request *request = wanted->context->request;
    const Backend *backend = wanted->selection.backend;
    if (request->background) {
        return error_set(why, "a background command has no end to wait for, so it has no preview");
    }
    if (wanted->verdict.decision == DECISION_DENY) {
        return error_set(why, "a denied command is not previewed");
    }
    if (request->subject.kind == SUBJECT_TOOL || request->subject.kind == SUBJECT_FILE_ACCESS) {
        return error_set(why, "only a command can be previewed, not a tool or a file operation");
    }
    if (!backend) {
        return error_set(why, "%s, so nothing can be previewed",
                         selection_failure(arena, &wanted->selection));
    }
    if (!backend->previews) {
        return error_set(why, "the %s backend has no overlays, so it cannot preview; linux can",
                         backend->name);
    }
    if (wanted->places->workspace.holds_home) {
        return error_set(why, "the workspace holds the home directory, which a preview does not "
                              "open; name a project with --workspace");
    }
    return true;
}

static void on_output(void *context, Stream stream, const char *bytes, size_t length)
{
    const PreviewRun *run = context;
    StoredPreview *preview = run->preview;
    Text *text = stream == STREAM_OUTPUT ? &preview->out : &preview->err;
    preview->output_cut = preview->output_cut || text->length + length > PREVIEW_OUTPUT_LIMIT;
    text_add_keeping_tail(text, PREVIEW_OUTPUT_LIMIT, bytes, length);
    if (run->frontend->on_output) {
        run->frontend->on_output(run->frontend->context, stream, bytes, length);
    }
}

static PollRequest before_poll(void *context, bool readable)
{
    const Frontend *frontend = ((const PreviewRun *)context)->frontend;
    return frontend->before_poll(frontend->context, readable);
}

static bool run_on_overlay(Arena *arena, PreviewRun *run, Error *error)
{
    StoredPreview *preview = run->preview;
    const PreviewLayers overlay = {preview->set.files, preview->work, run->scratch.path,
                                   path_join(arena, run->scratch.path, "tmp")};
    const Clearance *clearance = clearance_for_preview(arena, run->wanted, &overlay);
    const Frontend capturing = {.context = run,
                                .input = run->frontend->input,
                                .output = -1,
                                .errors = -1,
                                .on_output = on_output,
                                .before_poll = run->frontend->before_poll ? before_poll : NULL};
    RunResult *result = &run->result;
    *result = execute(arena, clearance, &capturing, run->recorder, error);
    if (result->end == RUN_FAILED || result->end == RUN_UNAVAILABLE) {
        return error_prefix(error, "cannot preview");
    }
    if (result->end == RUN_INTERRUPTED || result->ctrl_c != CTRL_C_NONE) {
        result->end = RUN_INTERRUPTED;
        return error_set(error, "the preview was interrupted");
    }
    preview->exit_code = result->exit_code;
    preview->timed_out = result->end == RUN_TIMED_OUT;
    strings_extend(arena, &preview->notes, &result->notes);
    const Plan *given = clearance_plan(clearance);
    const RunSpec spec = run_spec(arena, given, &overlay);
    Confines confines = {.spec = &spec, .guards = given->backend->guards(given->places->host)};
    preview_note_wants(arena, &run->wanted->capabilities, &confines,
                       &run->recorder->record->connections, preview);
    preview_note_overlay(arena, preview);
    preview_note_tmp(arena, overlay.tmp, preview);
    return true;
}

static bool run_and_seal(Arena *arena, void *context, Error *error)
{
    PreviewRun *run = context;
    const Places *places = run->wanted->places;
    const Host *host = places->host;
    const Record *record = run->recorder->record;
    StoredPreview *preview = run->preview;
    if (!scratch_open(arena, host, &run->scratch, error) ||
        !scratch_adopt(arena, host, &run->scratch, preview_store_directory(arena, host, record->id),
                       error) ||
        !preview_store_begin(arena, host, record->id, places->workspace.root, preview, error) ||
        !run_on_overlay(arena, run, error)) {
        return false;
    }
    Masker *masker = masker_new(arena, &host->environment);
    preview->command = mask_record(masker, record).command;
    preview->notes = mask_prose_list(masker, &preview->notes);
    /* Sealing makes readable whatever the command locked. */
    return preview_store_seal(arena, places, preview, error) &&
           secret_files_check_preview(arena, places, preview->set.files, error);
}

RunResult preview_perform(Arena *arena, const Plan *wanted, const Frontend *frontend,
                          Recorder *recorder, StoredPreview *preview, Error *error)
{
    *preview = (StoredPreview){0};
    PreviewRun run = {wanted, frontend, recorder, preview, .result.end = RUN_FAILED};
    const bool sealed = arena_guard(arena, run_and_seal, &run, error);
    Error secondary; /* the first failure is the one to report */
    if (!sealed) {
        (void)!preview_store_remove(arena, wanted->places->host, recorder->record->id, &secondary);
        *preview = (StoredPreview){0};
        run.result.end = run.result.end == RUN_INTERRUPTED ? RUN_INTERRUPTED : RUN_FAILED;
    }
    scratch_close(arena, &run.scratch, false, &run.result.notes);
    run.result.notes = sealed ? preview->notes : run.result.notes;
    return run.result;
}
