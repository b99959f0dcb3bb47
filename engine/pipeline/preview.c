#include "engine/pipeline/preview.h"

#include "engine/approval/sessions.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/pipeline/preview_notes.h"
#include "engine/sandbox/cache_lock.h"
#include "engine/sandbox/env_files.h"
#include "engine/sandbox/scratch.h"
#include "engine/store/masking/secrets.h"

#include <fcntl.h>

typedef struct {
    const Run *run;
    const PreviewWatch *watch;
    StoredPreview *preview;
    RunResult *result;
    Scratch scratch;
    Connections connections;
    int input;
} Trial;

bool preview_possible(const Run *run, Error *why)
{
    const Selection *selection = &run->judge->selection;
    const Action *action = run->request->action;
    if (run->plan.verdict.decision == DECISION_DENY) {
        return error_set(why, "a denied command is not previewed");
    }
    if (run->tool || (action && action->perform)) {
        return error_set(why, "only a command can be previewed, not a tool or a file operation");
    }
    if (!selection->backend) {
        return error_set(why, "%s, so nothing can be previewed", selection_failure(selection));
    }
    if (!selection->backend->previews) {
        return error_set(why, "the %s backend has no overlays, so it cannot preview; linux can",
                         selection->backend->name);
    }
    if (run->judge->places->workspace.holds_home) {
        return error_set(why, "the workspace holds the home directory, which a preview does not "
                              "open; name a project with --workspace");
    }
    return true;
}

static bool stays_in_preview(const Run *run, const Capability *capability)
{
    const Places *places = run->judge->places;
    if (capability->kind == CAP_ENV) {
        return strings_contain(&run->judge->engine->config.allowed_variables, capability->value);
    }
    return (capability->kind == CAP_READ || capability->kind == CAP_WRITE) &&
           path_within(places->workspace.root, capability->value) &&
           places_classify(places, capability->value, false) < PLACE_SENSITIVE;
}

static int64_t at_most(int64_t wanted, int64_t limit)
{
    return wanted > 0 && wanted < limit ? wanted : limit;
}

Capabilities preview_capabilities(const Run *run)
{
    Arena *arena = run->arena;
    const Workspace *workspace = &run->judge->places->workspace;
    const Capabilities *wanted = &run->plan.capabilities;
    Capabilities given = mode_capabilities(arena, MODE_WORKSPACE_WRITE, workspace);
    given.preset = "preview";
    given.preview = true;
    given.timeout_ms = at_most(wanted->timeout_ms, given.timeout_ms);
    given.memory_mb = at_most(wanted->memory_mb, given.memory_mb);
    given.access = (CapSet){0};
    for (size_t i = 0; i < wanted->access.count; i++) {
        const Capability *capability = &wanted->access.items[i];
        if (stays_in_preview(run, capability)) {
            capset_add(arena, &given.access, capability->kind, capability->value);
        }
    }
    if (wanted->full_access && workspace->git_common &&
        path_within(workspace->root, workspace->git_common)) {
        capset_add(arena, &given.access, CAP_WRITE, workspace->git_common);
    }
    const bool writes = capset_has_kind(&given.access, CAP_WRITE);
    capset_add(arena, &given.access, writes ? CAP_WRITE : CAP_READ, workspace->root);
    return given;
}

static void on_output(void *context, Stream stream, const char *bytes, size_t length)
{
    const Trial *trial = context;
    StoredPreview *preview = trial->preview;
    Text *text = stream == STREAM_OUTPUT ? &preview->out : &preview->err;
    preview->output_cut = preview->output_cut || text->length + length > PREVIEW_OUTPUT_LIMIT;
    run_keep_tail(text, PREVIEW_OUTPUT_LIMIT, bytes, length);
    if (trial->watch->output) {
        trial->watch->output(trial->watch->context, stream, bytes, length);
    }
}

static PollRequest before_poll(void *context, bool readable)
{
    const PreviewWatch *watch = ((const Trial *)context)->watch;
    return watch->before_poll ? watch->before_poll(watch->context, readable)
                              : (PollRequest){.fd = -1, .wait_ms = -1};
}

static Admission refuse(void *context, const char *host, int port)
{
    (void)context;
    (void)host;
    (void)port;
    return ADMIT_REFUSED;
}

static void on_connected(void *context, const Connection *connection)
{
    Trial *trial = context;
    connections_add(trial->run->arena, &trial->connections, connection);
    if (trial->watch->connected) {
        trial->watch->connected(trial->watch->context, connection);
    }
}

static bool execute(Trial *trial, Error *error)
{
    const Run *run = trial->run;
    StoredPreview *preview = trial->preview;
    const Capabilities capabilities = preview_capabilities(run);
    const PreviewLayers layers = {preview->set.files, preview->work, trial->scratch.path,
                                  path_join(run->arena, trial->scratch.path, "tmp")};
    RunSpec spec = run_spec(run, &capabilities);
    spec.preview = &layers;
    spec.session_ports = NULL;
    spec.shares_ports = false;
    spec.input = trial->input;
    spec.output = -1;
    spec.errors = -1;
    const RunHooks hooks = {.context = trial,
                            .output = on_output,
                            .before_poll = before_poll,
                            .admit = refuse,
                            .connected = on_connected};
    AUTO_CLOSE int cache = cache_hold(run->arena, spec.workspace_cache);
    (void)cache;
    RunResult *result = trial->result;
    *result = run->judge->selection.backend->execute(run->arena, &spec, &hooks, error);
    if (result->end == RUN_FAILED || result->end == RUN_UNAVAILABLE) {
        return error_prefix(error, "cannot preview");
    }
    if (result->end == RUN_INTERRUPTED || result->ctrl_c != CTRL_C_NONE) {
        result->end = RUN_INTERRUPTED;
        return error_set(error, "the preview was interrupted");
    }
    preview->exit_code = result->exit_code;
    preview->timed_out = result->end == RUN_TIMED_OUT;
    strings_extend(run->arena, &preview->notes, &result->notes);
    preview_note_wants(run, &spec, &trial->connections, preview);
    preview_note_overlay(run->arena, preview);
    preview_note_tmp(run->arena, layers.tmp, preview);
    return true;
}

static bool run_and_seal(Arena *arena, void *context, Error *error)
{
    Trial *trial = context;
    const Run *run = trial->run;
    const Places *places = run->judge->places;
    StoredPreview *preview = trial->preview;
    const int64_t id = run->record->id;
    const char *directory = preview_store_directory(arena, places->host, id);
    if (!session_resume(run->store, run->judge->session, &(bool){false}, error) ||
        !scratch_open(arena, places->host, &trial->scratch, error) ||
        !scratch_adopt(arena, places->host, &trial->scratch, directory, error) ||
        !preview_store_begin(arena, places->host, id, places->workspace.root, preview, error)) {
        return false;
    }
    if (!execute(trial, error)) {
        return false;
    }
    Masker *masker = masker_new(arena, &places->host->environment);
    preview->command = mask_record(masker, run->record).command;
    preview->notes = mask_prose_list(masker, &preview->notes);
    /* Sealing makes readable whatever the command locked. */
    return preview_store_seal(arena, places, preview, error) &&
           env_files_check_preview(arena, places, preview->set.files, error);
}

bool preview_perform(const Run *run, const PreviewWatch *watch, StoredPreview *preview,
                     RunResult *result, Error *error)
{
    *preview = (StoredPreview){0};
    *result = (RunResult){.end = RUN_FAILED};
    if (!preview_possible(run, error)) {
        return false;
    }
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing < 0) {
        return error_errno(error, "cannot open /dev/null");
    }
    Trial trial = {.run = run,
                   .watch = watch,
                   .preview = preview,
                   .result = result,
                   .input = watch->passes_input ? run->frontend->input : nothing};
    const bool sealed = arena_guard(run->arena, run_and_seal, &trial, error);
    Error secondary; /* the first failure is the one to report */
    if (!sealed) {
        const bool removed =
            preview_store_remove(run->arena, run->judge->places->host, run->record->id, &secondary);
        (void)removed;
        *preview = (StoredPreview){0};
        result->end = result->end == RUN_INTERRUPTED ? RUN_INTERRUPTED : RUN_FAILED;
    }
    scratch_close(run->arena, &trial.scratch, false, &result->notes);
    return sealed;
}
