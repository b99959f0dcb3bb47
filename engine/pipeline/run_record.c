#include "engine/pipeline/run.h"

#include "engine/base/clock.h"
#include "engine/base/escape.h"
#include "engine/session/requester.h"

Run run_new(Arena *arena, const Request *request, const Frontend *frontend, Record *record)
{
    *record = (Record){.outcome = OUTCOME_ERROR, .exit_code = NO_EXIT_CODE};
    return (Run){.arena = arena,
                 .request = request,
                 .frontend = frontend,
                 .record = record,
                 .began_ms = clock_steady_ms(),
                 .output = text_new(arena)};
}

const char *run_command_text(const Run *run)
{
    const CommandText *command = &run->request->command;
    return command->line ? command->line : escape_shell_words(run->arena, &command->argv);
}

bool run_open_store(Run *run, Error *error)
{
    run->store = engine_store(run->judge->engine, error);
    run->judge->has_grants = true;
    return run->store != NULL;
}

void run_describe_parts(const Run *run, Record *record)
{
    const Analysis *analysis = &run->plan.analysis;
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        const RecordPart described = {part->program ? part->program : "", part->level, part->reason,
                                      part->span};
        VECTOR_PUSH(run->arena, &record->parts, described);
    }
}

void run_describe(Run *run)
{
    const Workspace *workspace = &run->judge->places->workspace;
    const Plan *plan = &run->plan;
    *run->record = (Record){
        .command = run_command_text(run),
        .cwd = run->judge->engine->host.cwd,
        .workspace = workspace->root,
        .grant_owner = workspace->owner,
        .session = run->judge->session,
        .requester = run->request->requester
                         ? run->request->requester
                         : requester_name(run->arena, &run->judge->engine->host),
        .purpose = run->request->purpose,
        .tool = run->request->tool,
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
    run_describe_parts(run, run->record);
}

bool run_decide(Run *run, Error *error)
{
    if (!judge_command(run->judge, run->arena, &run->request->command, &run->plan, error)) {
        return false;
    }
    run_describe(run);
    return true;
}

bool run_store(Run *run, Outcome outcome, Error *error)
{
    static const GrantIds NONE = {0};
    const GrantIds *used = outcome == OUTCOME_RUNNING ? &run->plan.verdict.used : &NONE;
    run->record->outcome = outcome;
    run->record->rules_used = run->plan.verdict.rules_used;
    run->claim = claim_open(run->store, run->arena, run->record, used, error);
    return run->claim != NULL;
}

bool run_fail(Run *run, const Error *error)
{
    Error secondary; /* the first failure is the one to report */
    run->record->message = str_copy(run->arena, error->message);
    run->record->outcome = OUTCOME_ERROR;
    const bool stored = run->claim ? claim_finish(run->claim, &run->output, &secondary)
                                   : run_store(run, OUTCOME_ERROR, &secondary);
    (void)stored;
    return false;
}
