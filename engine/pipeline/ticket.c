/* A command that policy allows leaves nothing but its ticket, and is judged again and recorded when
 * that is redeemed. One that was asked about has its record already, which is held meanwhile. */
#include "engine/pipeline/ticket.h"

#include "engine/approval/grants.h"
#include "engine/approval/lifetimes.h"
#include "engine/base/clock.h"
#include "engine/pipeline/run.h"
#include "engine/pipeline/ticket_file.h"

#include <inttypes.h>

static Ticket describe_ticket(const Run *run)
{
    const Strings *environment = &run->judge->engine->host.environment;
    Ticket ticket = {.request = *run->request, .expires_ms = clock_wall_ms() + HOLD_MS};
    ticket.request.session = run->judge->session;
    ticket.request.workspace = run->judge->places->workspace.root;
    for (size_t i = 0; i < environment->count; i++) {
        if (ticket_holds_variable(environment->items[i])) {
            strings_push(run->arena, &ticket.variables, environment->items[i]);
        }
    }
    return ticket;
}

static void add_grants(Arena *arena, GrantIds *ids, const GrantIds *more)
{
    for (size_t i = 0; i < more->count; i++) {
        VECTOR_PUSH(arena, ids, more->items[i]);
    }
}

/* It is judged once more, so that revoking the grant that the answer made voids the ticket too. */
static bool describe_approval(Run *run, Approval *approval, Error *error)
{
    Plan answered = run->plan;
    if (!judge_again(run->judge, run->arena, &answered, error)) {
        return false;
    }
    *approval = (Approval){.id = run->record->id,
                           .cwd = run->record->cwd,
                           .capabilities = run->record->capabilities,
                           .decision = answered.verdict.decision};
    add_grants(run->arena, &approval->grants, &run->plan.verdict.used);
    add_grants(run->arena, &approval->grants, &answered.verdict.used);
    return true;
}

static bool write_ticket(Run *run, const char **word, Error *error)
{
    const Host *host = &run->judge->engine->host;
    Ticket ticket = describe_ticket(run);
    const char *fresh = ticket_new_word(run->arena, host, run->judge->session);
    if (run->applied) {
        ticket.replay = run->previewed;
    } else if (run->claim && !describe_approval(run, &ticket.approval, error)) {
        return run_fail(run, error);
    }
    if (!ticket_write(run->arena, host, fresh, &ticket, error)) {
        return run->claim ? run_fail(run, error) : false;
    }
    *word = fresh;
    return true;
}

bool ticket_issue(Engine *engine, Arena *arena, const Request *request, const Frontend *frontend,
                  Record *record, const char **ticket, Error *error)
{
    Request *pinned = ARENA_NEW(arena, Request);
    *pinned = *request;
    pinned->pins_workspace = true;
    *ticket = NULL;
    Run run = run_new(arena, pinned, frontend, record);
    if (request->tool || request->action) {
        return error_set(error, "only a command can have a ticket");
    }
    run.judge = judge_open(engine, arena, pinned, error);
    const bool succeeded = run.judge && run_clear(&run, error) &&
                           (!(run.cleared || run.applied) || write_ticket(&run, ticket, error));
    claim_close(run.claim);
    return succeeded;
}

static bool check_grants_stand(const Run *run, const GrantIds *ids, Error *error)
{
    Grants grants = {0};
    if (ids->count && !grants_list(run->store, run->arena, &grants, error)) {
        return false;
    }
    for (size_t i = 0; i < ids->count; i++) {
        bool stands = false;
        for (size_t j = 0; j < grants.count; j++) {
            stands = stands || grants.items[j].id == ids->items[i];
        }
        if (!stands) {
            return error_set(error, "grant #%" PRId64 " has been revoked", ids->items[i]);
        }
    }
    return true;
}

/* What a rule used to supply was not in the question, so the answer does not cover it. */
static bool check_access_stands(const Run *run, Error *error)
{
    const Record *record = run->record;
    const CapSet *diff = &run->plan.verdict.diff;
    for (size_t i = 0; i < diff->count; i++) {
        const Capability *added = &diff->items[i];
        if (capset_has(&record->capabilities.access, added->kind, added->value) &&
            !capset_has(&record->diff, added->kind, added->value)) {
            return error_set(error, "%s %s is no longer allowed", CAP_KIND_NAMES[added->kind],
                             added->value);
        }
    }
    return true;
}

static bool check_approval_stands(const Run *run, const Approval *approval, Error *error)
{
    const Verdict *verdict = &run->plan.verdict;
    const char *backend = run->plan.backend ? run->plan.backend->name : "none";
    if (!check_grants_stand(run, &approval->grants, error)) {
        return false;
    }
    if (verdict->decision > approval->decision || verdict->decision == DECISION_DENY) {
        return error_set(error, "policy now says %s (%s)", DECISION_NAMES[verdict->decision],
                         verdict->explanation);
    }
    if (!str_equal(backend, run->record->backend)) {
        return error_set(error, "the backend is now %s", backend);
    }
    return check_access_stands(run, error);
}

/* Neither directory will do: the owner saw one, and the agent means the other. */
static bool check_same_directory(const Run *run, Error *error)
{
    const char *cwd = run->judge->engine->host.cwd;
    return str_equal(cwd, run->record->cwd) ||
           error_set(error,
                     "request #%" PRId64 " was approved for %s but started in %s, so nothing ran; "
                     "to run it there, begin the command with cd",
                     run->record->id, run->record->cwd, cwd);
}

/* The backend that the owner was shown may have come after one that does not work here. */
static bool judge_as_approved(Run *run, Error *error)
{
    Selection *selection = &run->judge->selection;
    if (selection->backend && !str_equal(selection->backend->name, run->record->backend)) {
        selection_confirm(selection);
    }
    return judge_command(run->judge, run->arena, &run->request->command, &run->plan, error);
}

static bool run_held(Run *run, Engine *engine, const Approval *approval, Error *error)
{
    run->store = engine_store(engine, error);
    if (!run->store) {
        return false;
    }
    const Record unmasked = {.id = approval->id,
                             .command = run_command_text(run),
                             .cwd = approval->cwd,
                             .capabilities = approval->capabilities};
    run->claim = claim_resume(run->store, run->arena, &unmasked, run->record, error);
    if (!run->claim) {
        return false;
    }
    run->judge = judge_open(engine, run->arena, run->request, error);
    if (!run->judge || !check_same_directory(run, error) || !judge_as_approved(run, error)) {
        return run_fail(run, error);
    }
    if (!check_approval_stands(run, approval, error)) {
        error_prefix(error,
                     "nothing ran, because of a change since request #%" PRId64 " was approved",
                     approval->id);
        return run_fail(run, error);
    }
    return claim_start_held(run->claim, error) ? run_started(run, error) : run_fail(run, error);
}

/* Nothing runs: the request ended when its preview was applied. */
static bool replay_applied(const Run *run, Engine *engine, const Replay *replay, Error *error)
{
    Store *store = engine_store(engine, error);
    if (!store || !history_get(store, run->arena, replay->id, run->record, error)) {
        return error_prefix(error, "the command's changes were applied from a preview");
    }
    run_replay(run->frontend, replay);
    return true;
}

static bool honour(Run *run, Engine *engine, const Ticket *ticket, Error *error)
{
    if (ticket->replay.id) {
        return replay_applied(run, engine, &ticket->replay, error);
    }
    return ticket->approval.id
               ? run_held(run, engine, &ticket->approval, error)
               : pipeline_run(engine, run->arena, run->request, run->frontend, run->record, error);
}

/* The issuer's home, settings and store, with the rest of this process's environment. */
static Engine *open_issuers_engine(const Engine *engine, Arena *arena, const Ticket *ticket,
                                   Error *error)
{
    const Strings *own = &engine->host.environment;
    Strings environment = {0};
    for (size_t i = 0; i < own->count; i++) {
        if (!ticket_holds_variable(own->items[i])) {
            strings_push(arena, &environment, own->items[i]);
        }
    }
    strings_extend(arena, &environment, &ticket->variables);
    return engine_open(arena, &environment, engine->host.cwd, engine->registry, error);
}

bool ticket_redeem(Engine *engine, Arena *arena, const char *ticket, const CommandText *command,
                   const Frontend *frontend, Record *record, Error *error)
{
    Ticket held = {0};
    Run run = run_new(arena, &held.request, frontend, record);
    if (!ticket_read(arena, &engine->host, ticket, command, &held, error) ||
        !ticket_use_up(arena, &engine->host, ticket, error)) {
        return false;
    }
    Engine *issuers = open_issuers_engine(engine, arena, &held, error);
    const bool succeeded = issuers && honour(&run, issuers, &held, error);
    claim_close(run.claim);
    engine_close(issuers);
    return succeeded;
}
