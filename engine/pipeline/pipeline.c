#include "engine/pipeline/pipeline.h"

#include "engine/approval/claim.h"
#include "engine/approval/grants.h"
#include "engine/base/clock.h"
#include "engine/base/escape.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/caps/variables.h"
#include "engine/pipeline/judge.h"
#include "engine/pipeline/requester.h"

#include <string.h>

/* More than is stored, so that a secret across the cut is still recognised. */
enum { KEPT_OUTPUT_BYTES = STORED_OUTPUT_BYTES + 8 * 1024 };

typedef struct {
    Arena *arena;
    const Request *request;
    const Frontend *frontend;
    Store *store;
    Judge *judge;
    Plan plan;
    Record *record;
    Claim *claim; /* NULL until the record is stored */
    Text output;  /* the end of it */
} Run;

static void describe_parts(Run *run)
{
    const Analysis *analysis = &run->plan.analysis;
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        const RecordPart described = {part->program ? part->program : "", part->level, part->reason,
                                      part->span};
        VECTOR_PUSH(run->arena, &run->record->parts, described);
    }
}

static void describe(Run *run)
{
    const CommandText *command = &run->request->command;
    const Workspace *workspace = &run->judge->places->workspace;
    const Plan *plan = &run->plan;
    *run->record = (Record){
        .command = command->line ? command->line : escape_shell_words(run->arena, &command->argv),
        .cwd = run->judge->engine->host.cwd,
        .workspace = workspace->root,
        .grant_owner = workspace->owner,
        .session = run->judge->session,
        .requester = requester_name(run->arena),
        .purpose = run->request->purpose,
        .risk = plan->analysis.level,
        .decision = plan->verdict.decision,
        .reasons = plan->verdict.reasons,
        .explanation = plan->verdict.explanation,
        .diff = plan->verdict.diff,
        .capabilities = plan->capabilities,
        .backend = plan->backend ? plan->backend->name : NULL,
        .gaps = judge_gaps(run->judge, run->arena, plan),
        .offers = plan->verdict.offers,
        .answered_by = plan->verdict.answered_by,
        .exit_code = NO_EXIT_CODE,
        .duration_ms = NO_DURATION,
    };
    if (plan->verdict.decision == DECISION_ALLOW && plan->verdict.decided_by.count) {
        run->record->explanation = strings_join(run->arena, &plan->verdict.decided_by, ", ");
    }
    describe_parts(run);
}

static bool decide(Run *run, Error *error)
{
    if (!judge_command(run->judge, run->arena, &run->request->command, &run->plan, error)) {
        return false;
    }
    describe(run);
    return true;
}

static bool store_record(Run *run, Outcome outcome, Error *error)
{
    static const GrantIds NONE = {0};
    const GrantIds *used = outcome == OUTCOME_RUNNING ? &run->plan.verdict.used : &NONE;
    run->record->outcome = outcome;
    run->claim = claim_open(run->store, run->arena, run->record, used, error);
    return run->claim != NULL;
}

/* Records Bailiff's own failure, as far as the store still works. Returns false. */
static bool fail(Run *run, const Error *error)
{
    Error secondary; /* the first failure is the one to report */
    run->record->message = str_copy(run->arena, error->message);
    run->record->outcome = OUTCOME_ERROR;
    const bool stored = run->claim ? claim_finish(run->claim, &run->output, &secondary)
                                   : store_record(run, OUTCOME_ERROR, &secondary);
    (void)stored;
    return false;
}

/* The record is written while the sandbox is being built, and before the command can start. */
static bool on_starting(void *context, Error *error)
{
    Run *run = context;
    if (!run->claim && !store_record(run, OUTCOME_RUNNING, error)) {
        return false;
    }
    if (run->plan.warning && run->frontend->on_warning) {
        run->frontend->on_warning(run->frontend->context, run->plan.warning);
    }
    return true;
}

static void keep_tail(Text *tail, const char *bytes, size_t length)
{
    if (length >= KEPT_OUTPUT_BYTES) {
        bytes += length - KEPT_OUTPUT_BYTES;
        length = KEPT_OUTPUT_BYTES;
        text_truncate(tail, 0);
    } else if (tail->length + length > (size_t)KEPT_OUTPUT_BYTES * 3) {
        memmove(tail->bytes, tail->bytes + tail->length - KEPT_OUTPUT_BYTES, KEPT_OUTPUT_BYTES);
        text_truncate(tail, KEPT_OUTPUT_BYTES);
    }
    text_add_bytes(tail, bytes, length);
}

static void on_output(void *context, Stream stream, const char *bytes, size_t length)
{
    Run *run = context;
    keep_tail(&run->output, bytes, length);
    if (run->frontend->on_output) {
        run->frontend->on_output(run->frontend->context, stream, bytes, length);
    }
}

static Strings command_argv(Arena *arena, const CommandText *command)
{
    if (!command->line) {
        return command->argv;
    }
    /* By its path, because PATH may lead into the workspace. --norc, because bash reads ~/.bashrc
     * when its stdin is a socket. */
    const char *bash = file_exists("/bin/bash") ? "/bin/bash" : "bash";
    return STRINGS(arena, bash, "--norc", "-c", "--", command->line, "bash");
}

static RunResult execute(Run *run, Error *error)
{
    Arena *arena = run->arena;
    if (!session_resume(run->store, run->judge->session, error)) {
        return (RunResult){.end = RUN_FAILED};
    }
    const Places *places = run->judge->places;
    const RunSpec spec = {
        .places = places,
        .capabilities = &run->record->capabilities,
        .argv = command_argv(arena, &run->request->command),
        .environment = variables_for_run(arena, places->host, &run->record->capabilities),
        .session_tmp = session_tmp_directory(arena, places->host, run->judge->session),
        .workspace_cache = workspace_cache_directory(arena, places->host, places->workspace.owner),
        .input = run->frontend->input,
        .output = run->frontend->output,
        .errors = run->frontend->errors,
    };
    const RunHooks hooks = {.context = run, .starting = on_starting, .output = on_output};
    return run->plan.backend->execute(arena, &spec, &hooks, error);
}

static bool finish(Run *run, const RunResult *result, Error *error)
{
    static const Outcome OUTCOMES[] = {
        [RUN_EXITED] = OUTCOME_SUCCESS,
        [RUN_TIMED_OUT] = OUTCOME_TIMEOUT,
        [RUN_OVER_LIMIT] = OUTCOME_ERROR,
        [RUN_INTERRUPTED] = OUTCOME_INTERRUPTED,
    };
    Record *record = run->record;
    record->notes = result->notes;
    if (result->end == RUN_FAILED || result->end == RUN_UNAVAILABLE) {
        return fail(run, error);
    }
    record->outcome = OUTCOMES[result->end];
    record->exit_code = result->exit_code;
    record->duration_ms = result->duration_ms;
    if (!run->claim) {
        return store_record(run, record->outcome, error);
    }
    /* The command has run, so its status stands. To report a failure would invite a second run. */
    if (!claim_finish(run->claim, &run->output, error)) {
        strings_push(run->arena, &record->notes,
                     str_format(run->arena, "the command ran, but its end was not recorded: %s",
                                error->message));
    }
    return true;
}

/* What runs is what was shown: a path that has since come to lead elsewhere is not that. */
static bool check_paths_unmoved(const Run *run, Error *error)
{
    const CapSet *access = &run->record->capabilities.access;
    for (size_t i = 0; i < access->count; i++) {
        const char *path = access->items[i].value;
        const char *now = *path == '/' ? path_resolve_entry(run->arena, path) : path;
        if (!str_equal(now, path)) {
            return error_set(error, "%s now leads to %s, which was not approved", path, now);
        }
    }
    return true;
}

static bool run_approved(Run *run, const GrantIds *settled_by, Error *error)
{
    if (!claim_start(run->claim, settled_by, error)) {
        return run->record->outcome == OUTCOME_DENIED || fail(run, error);
    }
    if (!check_paths_unmoved(run, error)) {
        return fail(run, error);
    }
    const RunResult result = execute(run, error);
    return finish(run, &result, error);
}

/* True when a new grant now covers the waiting request; the record then has its capabilities. */
static bool is_settled_by_grant(Run *run)
{
    Plan plan;
    Error unreadable; /* then the request waits on, and the owner can still answer it */
    if (!judge_command(run->judge, run->arena, &run->request->command, &plan, &unreadable) ||
        plan.verdict.decision != DECISION_ALLOW || plan.backend != run->plan.backend) {
        return false;
    }
    run->plan = plan;
    run->record->capabilities = plan.capabilities;
    run->record->answered_by = ANSWERED_BY_GRANT;
    return true;
}

static void answer_in_place(Run *run)
{
    const Frontend *frontend = run->frontend;
    Answer answer = {.by = ANSWERED_BY_TTY};
    Error error;
    if (frontend->on_input(frontend->context, run->record, &answer) &&
        !queue_answer(run->store, run->record->id, &answer, &error) && frontend->on_warning) {
        frontend->on_warning(frontend->context, error.message);
    }
}

static bool ask(Run *run, Error *error)
{
    const Frontend *frontend = run->frontend;
    const int64_t wait_ms = run->request->wait_ms;
    const int64_t deadline_ms = clock_steady_ms() + wait_ms;
    run->record->deadline_ms = clock_wall_ms() + wait_ms;
    if (!store_record(run, wait_ms ? OUTCOME_PENDING : OUTCOME_EXPIRED, error) || !wait_ms) {
        return run->claim != NULL;
    }
    int input = frontend->on_waiting ? frontend->on_waiting(frontend->context, run->record) : -1;
    /* A grant made since the decision woke nobody, so look once before the first sleep. */
    for (WaitResult woken = WAIT_GRANTS_CHANGED;;
         woken = claim_wait(run->claim, deadline_ms, input, error)) {
        if (woken == WAIT_GRANTS_CHANGED && is_settled_by_grant(run)) {
            return run_approved(run, &run->plan.verdict.used, error);
        }
        if (woken == WAIT_INPUT) {
            answer_in_place(run);
            input = -1;
        } else if (woken == WAIT_APPROVED) {
            return run_approved(run, NULL, error);
        } else if (woken != WAIT_GRANTS_CHANGED) {
            return woken != WAIT_FAILED || fail(run, error);
        }
    }
}

/* Each turn decides for one backend, and goes round again when that one proves unavailable. */
static bool carry_out(Run *run, Error *error)
{
    Selection *selection = &run->judge->selection;
    while (decide(run, error)) {
        const Decision decision = run->plan.verdict.decision;
        if (decision == DECISION_DENY) {
            return store_record(run, OUTCOME_DENIED, error);
        }
        if (!run->plan.backend) {
            error_set(error, "%s, so nothing ran; see 'bailiff doctor'",
                      selection_failure(selection));
            return fail(run, error);
        }
        /* The owner is never asked about a backend that has not been tried. */
        if (decision != DECISION_ALLOW) {
            if (selection_confirm(selection)) {
                return ask(run, error);
            }
            continue;
        }
        const RunResult result = execute(run, error);
        if (result.end != RUN_UNAVAILABLE || run->plan.backend != selection->backend) {
            return finish(run, &result, error);
        }
        selection_reject(selection, error->message);
    }
    return false;
}

bool pipeline_run(Engine *engine, Arena *arena, const Request *request, const Frontend *frontend,
                  Record *record, Error *error)
{
    Run run = {.arena = arena,
               .request = request,
               .frontend = frontend,
               .record = record,
               .output = text_new(arena)};
    *record = (Record){.outcome = OUTCOME_ERROR, .exit_code = NO_EXIT_CODE};
    run.judge = judge_open(engine, arena, request, error);
    run.store = run.judge ? engine_store(engine, error) : NULL;
    if (!run.store) {
        return false;
    }
    run.judge->has_grants = true;
    const bool succeeded = carry_out(&run, error);
    claim_close(run.claim);
    return succeeded;
}
