#include "engine/pipeline/recorder.h"

#include "engine/pipeline/context.h"
#include "engine/session/requester.h"

/* More than is stored, so that a secret across the cut is still recognised. */
enum { KEPT_OUTPUT_BYTES = STORED_OUTPUT_BYTES + 8 * 1024 };

static const char *explanation_of(Arena *arena, const Verdict *verdict)
{
    return verdict->decision == DECISION_ALLOW && verdict->decided_by.count
               ? strings_join(arena, &verdict->decided_by, ", ")
               : verdict->explanation;
}

Record record_from_plan(Arena *arena, const Plan *plan)
{
    const Context *context = plan->context;
    const Request *request = context->request;
    const Verdict *verdict = &plan->verdict;
    Record record = {
        .during = plan->connection ? plan->connection->run_id : 0,
        .command = command_text(arena, &context->command),
        .cwd = context->host->cwd,
        .workspace = plan->places->workspace.root,
        .grant_owner = plan->places->workspace.owner,
        .session = context->session,
        .requester = request->requester ? request->requester : requester_name(arena, context->host),
        .purpose = request->purpose,
        .tool = context->tool ? request->subject.tool.name : NULL,
        .risk = plan->analysis.level,
        .decision = verdict->decision,
        .reasons = verdict->reasons,
        .explanation = explanation_of(arena, verdict),
        .diff = verdict->diff,
        .capabilities = plan->capabilities,
        .backend = plan->backend ? plan->backend->name : NULL,
        .gaps = plan_gaps(arena, plan),
        .offers = verdict->offers,
        .rules_used = verdict->rules_used,
        .answered_by = verdict->answered_by,
        .exit_code = NO_EXIT_CODE,
        .duration_ms = NO_DURATION,
    };
    for (size_t i = 0; i < plan->analysis.parts.count; i++) {
        const Part *part = &plan->analysis.parts.items[i];
        const RecordPart described = {part->program ? part->program : "", part->level, part->reason,
                                      part->span};
        VECTOR_PUSH(arena, &record.parts, described);
    }
    return record;
}

Recorder recorder_new(Engine *engine, Arena *arena, Record *record)
{
    *record = UNDESCRIBED_RECORD;
    return (Recorder){
        .engine = engine, .arena = arena, .record = record, .output = text_new(arena)};
}

void recorder_describe(Recorder *recorder, const Plan *plan)
{
    *recorder->record = record_from_plan(recorder->arena, plan);
    recorder->used = &plan->verdict.used;
}

bool recorder_store(Recorder *recorder, Outcome outcome, Error *error)
{
    Store *store = engine_store(recorder->engine, error);
    const GrantIds *used = outcome == OUTCOME_RUNNING ? recorder->used : NULL;
    recorder->record->outcome = outcome;
    recorder->claim =
        store ? claim_open(store, recorder->arena, recorder->record, used, error) : NULL;
    return recorder->claim != NULL;
}

bool recorder_resume(Recorder *recorder, const CommandText *command, const Approval *approval,
                     Error *error)
{
    Store *store = engine_store(recorder->engine, error);
    const Record unmasked = {.id = approval->id,
                             .command = command_text(recorder->arena, command),
                             .cwd = approval->cwd,
                             .capabilities = approval->capabilities};
    recorder->claim =
        store ? claim_resume(store, recorder->arena, &unmasked, recorder->record, error) : NULL;
    return recorder->claim != NULL;
}

bool recorder_start(Recorder *recorder, Error *error)
{
    if (!recorder->claim) {
        return recorder_store(recorder, OUTCOME_RUNNING, error);
    }
    return recorder->record->outcome == OUTCOME_RUNNING || claim_start_held(recorder->claim, error);
}

void recorder_note(Recorder *recorder, const char *note)
{
    if (!strings_contain(&recorder->record->notes, note)) {
        strings_push(recorder->arena, &recorder->record->notes, str_copy(recorder->arena, note));
    }
}

static void note_growth(Recorder *recorder)
{
    if (recorder->claim) {
        claim_live(recorder->claim)->grown = true;
    }
}

void recorder_add_output(Recorder *recorder, const char *bytes, size_t length)
{
    text_add_keeping_tail(&recorder->output, KEPT_OUTPUT_BYTES, bytes, length);
    note_growth(recorder);
}

void recorder_add_connection(Recorder *recorder, const Connection *connection)
{
    connections_add(recorder->arena, &recorder->record->connections, connection);
    note_growth(recorder);
}

bool recorder_finish(Recorder *recorder, const RunResult *result, Error *error)
{
    static const Outcome OUTCOMES[] = {
        [RUN_EXITED] = OUTCOME_SUCCESS,
        [RUN_TIMED_OUT] = OUTCOME_TIMEOUT,
        [RUN_OVER_LIMIT] = OUTCOME_ERROR,
        [RUN_INTERRUPTED] = OUTCOME_INTERRUPTED,
    };
    Record *record = recorder->record;
    strings_extend(recorder->arena, &record->notes, &result->notes);
    if (result->end == RUN_FAILED || result->end == RUN_UNAVAILABLE) {
        return recorder_fail(recorder, error);
    }
    record->outcome = OUTCOMES[result->end];
    record->exit_code = result->exit_code;
    record->duration_ms = result->duration_ms;
    if (!recorder->claim) {
        return recorder_store(recorder, record->outcome, error);
    }
    /* The command has run, so its status stands. To report a failure would invite a second run. */
    if (!claim_finish(recorder->claim, &recorder->output, error)) {
        error_prefix(error, "the command ran, but its end was not recorded");
        recorder_note(recorder, error->message);
    }
    return true;
}

bool recorder_fail(Recorder *recorder, const Error *error)
{
    Error secondary; /* the first failure is the one to report */
    recorder->record->message = str_copy(recorder->arena, error->message);
    recorder->record->outcome = OUTCOME_ERROR;
    (void)!(recorder->claim ? claim_finish(recorder->claim, &recorder->output, &secondary)
                            : recorder_store(recorder, OUTCOME_ERROR, &secondary));
    return false;
}
