/* Hosts that a running command reaches for. Each question is a request of its own, which names the
 * run, so it is shown, signed, answered and recorded like any other. */
#include "engine/approval/grants.h"
#include "engine/approval/presence.h"
#include "engine/base/clock.h"
#include "engine/caps/variables.h"
#include "engine/pipeline/run.h"
#include "engine/policy/host_policy.h"
#include "engine/store/masking/secret_scan.h"

#include <inttypes.h>
#include <string.h>

/* The wait ends one such share before the caller gives up, which leaves the command time to finish
 * or to say why it failed. */
enum { MOST_QUESTIONS = 16, SHARES_OF_CALLERS_TIME = 5 };

struct Destination {
    const char *host;
    int port;
    Admission admission;
    Record question; /* these three are set only if the owner was asked */
    Claim *claim;
    int64_t deadline_ms; /* on the steady clock */
};

static const char *find_secret_variable(const Run *run, Arena *arena)
{
    const Capabilities *capabilities = &run->record->capabilities;
    const Strings passed = variables_for_run(arena, run->judge->places->host, capabilities);
    for (size_t i = 0; i < passed.count; i++) {
        const size_t length = strcspn(passed.items[i], "=");
        if (name_is_secret(passed.items[i], length)) {
            return str_copy_n(arena, passed.items[i], length);
        }
    }
    return NULL;
}

static bool decide(const Run *run, Arena *arena, const Destination *destination, Verdict *verdict,
                   Error *error)
{
    const Judge *judge = run->judge;
    HostQuestion asked = {
        .host = destination->host,
        .port = destination->port,
        .analysis = &run->plan.analysis,
        .places = judge->places,
        .config = &judge->engine->config,
        .workspace_config = &judge->workspace_config,
        .held = &run->record->capabilities.access,
        .withheld = &run->record->withheld,
        .secret_variable = find_secret_variable(run, arena),
        .network_is_fixed = run->tool && run_tool_fixes_network(run),
        .salt = run->tool ? NULL : store_salt(run->store),
    };
    const Strings keys = host_policy_grant_keys(arena, &asked);
    if (!grants_find(run->store, arena, judge->places->workspace.owner, judge->session, &keys,
                     &asked.grants, error)) {
        return false;
    }
    *verdict = host_policy_decide(arena, &asked);
    return true;
}

/* Not above zero when nobody could answer in time. */
static int64_t time_to_answer(const Run *run)
{
    const Request *request = run->request;
    if (!request->wait_given && !presence_detect(run->store)) {
        return 0;
    }
    if (!request->caller_limit_ms) {
        return request->wait_ms;
    }
    const int64_t margin_ms = request->caller_limit_ms / SHARES_OF_CALLERS_TIME;
    const int64_t elapsed_ms = clock_steady_ms() - run->began_ms;
    const int64_t left_ms = request->caller_limit_ms - margin_ms - elapsed_ms;
    return left_ms < request->wait_ms ? left_ms : request->wait_ms;
}

/* Once, however often the command tries. */
static void note(Run *run, const char *words)
{
    if (!strings_contain(&run->record->notes, words)) {
        strings_push(run->arena, &run->record->notes, str_copy(run->arena, words));
    }
}

static Admission refuse_for_failure(Run *run, Error *error)
{
    error_prefix(error, "a connection was refused, because Bailiff failed");
    note(run, error->message);
    return ADMIT_REFUSED;
}

static Destination *remember(Run *run, const Destination *wanted, Admission admission)
{
    Destination *destination = ARENA_NEW(run->arena, Destination);
    *destination = (Destination){
        .host = str_copy(run->arena, wanted->host), .port = wanted->port, .admission = admission};
    VECTOR_PUSH(run->arena, &run->destinations, destination);
    return destination;
}

static Record describe_question(const Run *run, const Verdict *verdict)
{
    const Record *running = run->record;
    Record question = {
        .during = running->id,
        .command = running->command,
        .cwd = running->cwd,
        .workspace = running->workspace,
        .grant_owner = running->grant_owner,
        .session = running->session,
        .requester = running->requester,
        .purpose = running->purpose,
        .tool = running->tool,
        .risk = running->risk,
        .decision = verdict->decision,
        .reasons = verdict->reasons,
        .explanation = verdict->explanation,
        .diff = verdict->diff,
        .capabilities = running->capabilities,
        .backend = running->backend,
        .gaps = running->gaps,
        .offers = verdict->offers,
        .outcome = OUTCOME_PENDING,
        .exit_code = NO_EXIT_CODE,
        .duration_ms = NO_DURATION,
    };
    question.capabilities.access = (CapSet){0};
    capset_add_all(run->arena, &question.capabilities.access, &running->capabilities.access);
    capset_add_all(run->arena, &question.capabilities.access, &verdict->diff);
    run_describe_parts(run, &question);
    return question;
}

static Admission ask(Run *run, const Destination *wanted, int64_t wait_ms, Error *error)
{
    Destination *destination = remember(run, wanted, ADMIT_REFUSED);
    run->questions++;
    Verdict verdict; /* again, in the arena that lasts */
    if (!decide(run, run->arena, destination, &verdict, error)) {
        return refuse_for_failure(run, error);
    }
    if (verdict.decision == DECISION_ALLOW) { /* by a grant that has only just been made */
        destination->admission = ADMIT_ALLOWED;
        return ADMIT_ALLOWED;
    }
    destination->question = describe_question(run, &verdict);
    destination->question.deadline_ms = clock_wall_ms() + wait_ms;
    destination->deadline_ms = clock_steady_ms() + wait_ms;
    destination->claim = claim_open(run->store, run->arena, &destination->question, NULL, error);
    if (!destination->claim) {
        return refuse_for_failure(run, error);
    }
    destination->admission = ADMIT_WAITING;
    if (run->frontend->on_waiting) {
        (void)run->frontend->on_waiting(run->frontend->context, &destination->question);
    }
    return ADMIT_WAITING;
}

/* A refusal that is not the owner's is not remembered: a console may open, or a grant be made. */
static Admission admit_new(Run *run, Arena *scratch, const Destination *wanted)
{
    Error error;
    Verdict verdict;
    if (!decide(run, scratch, wanted, &verdict, &error)) {
        return refuse_for_failure(run, &error);
    }
    if (verdict.decision == DECISION_ALLOW) {
        return grants_use(run->store, &verdict.used, &error)
                   ? remember(run, wanted, ADMIT_ALLOWED)->admission
                   : refuse_for_failure(run, &error);
    }
    const int64_t wait_ms = verdict.decision == DECISION_DENY ? 0 : time_to_answer(run);
    if (wait_ms <= 0) {
        return ADMIT_REFUSED;
    }
    if (run->questions == MOST_QUESTIONS) {
        note(run, str_format(scratch, "a run may ask about %d hosts, so the rest were refused",
                             MOST_QUESTIONS));
        return ADMIT_REFUSED;
    }
    return ask(run, wanted, wait_ms, &error);
}

Admission run_admit(void *context, const char *host, int port)
{
    Run *run = context;
    for (size_t i = 0; i < run->destinations.count; i++) {
        const Destination *known = run->destinations.items[i];
        if (known->port == port && str_equal(known->host, host)) {
            return known->admission;
        }
    }
    AUTO_ARENA Arena *scratch = arena_child(run->arena);
    const Capability need = {CAP_NET, connection_destination(scratch, host, port)};
    if (places_cover(run->judge->places, &run->record->capabilities.access, &need)) {
        return ADMIT_ALLOWED;
    }
    return run->claim ? admit_new(run, scratch, &(Destination){.host = host, .port = port})
                      : ADMIT_REFUSED;
}

void run_connected(void *context, const Connection *connection)
{
    Run *run = context;
    connections_add(run->arena, &run->record->connections, connection);
    if (run->claim) {
        claim_live(run->claim)->grown = true;
    }
}

static void close_question(Destination *destination, Outcome outcome, Admission admission)
{
    Error unrecorded; /* then it is reaped as interrupted */
    destination->question.outcome = outcome;
    destination->admission = admission;
    const bool recorded = claim_finish(destination->claim, NULL, &unrecorded);
    (void)recorded;
    claim_close(destination->claim);
}

/* Its outcome says who refused: the owner, the clock, or else the failure in `error`. */
static void refuse(Run *run, Destination *destination, Error *error)
{
    Record *question = &destination->question;
    const char *subject = str_format(run->arena, "request %" PRId64 ", to connect to %s,",
                                     question->id, question->diff.items[0].value);
    if (question->outcome == OUTCOME_DENIED) {
        note(run,
             str_format(run->arena, "%s was denied by the owner%s%s", subject,
                        question->message ? ": " : "", question->message ? question->message : ""));
    } else if (question->outcome == OUTCOME_EXPIRED) {
        note(run, str_format(run->arena, "%s expired unanswered", subject));
    } else {
        question->message = str_copy(run->arena, error->message);
        question->outcome = OUTCOME_ERROR;
        refuse_for_failure(run, error);
    }
    close_question(destination, question->outcome, ADMIT_REFUSED);
}

static void look_for_answer(Run *run, Destination *destination)
{
    AUTO_ARENA Arena *scratch = arena_child(run->arena);
    Error error;
    Verdict verdict;
    const WaitResult news = claim_check(destination->claim, destination->deadline_ms, &error);
    const bool granted = news == WAIT_GRANTS_CHANGED &&
                         decide(run, scratch, destination, &verdict, &error) &&
                         verdict.decision == DECISION_ALLOW;
    if (news == WAIT_NO_NEWS || (news == WAIT_GRANTS_CHANGED && !granted)) {
        return;
    }
    if ((granted || news == WAIT_APPROVED) &&
        claim_start(destination->claim, granted ? &verdict.used : NULL, &error)) {
        close_question(destination, OUTCOME_SUCCESS, ADMIT_ALLOWED);
    } else {
        refuse(run, destination, &error);
    }
}

void run_attend_questions(Run *run, bool woken, PollRequest *poll_request)
{
    for (size_t i = 0; i < run->destinations.count; i++) {
        Destination *destination = run->destinations.items[i];
        if (destination->admission != ADMIT_WAITING) {
            continue;
        }
        const int64_t left_ms = destination->deadline_ms - clock_steady_ms();
        if (woken || left_ms <= 0) {
            look_for_answer(run, destination);
        }
        if (destination->admission != ADMIT_WAITING) {
            poll_request->answered = true;
            continue;
        }
        poll_request->asking = true;
        if (poll_request->wait_ms < 0 || left_ms < poll_request->wait_ms) {
            poll_request->wait_ms = left_ms > 0 ? left_ms : 0;
        }
    }
}

/* As expired, so that the owner finds them among the missed, and can grant them for next time. */
void run_withdraw_questions(Run *run)
{
    for (size_t i = 0; i < run->destinations.count; i++) {
        Destination *destination = run->destinations.items[i];
        if (destination->admission == ADMIT_WAITING) {
            destination->question.message = "its run ended first";
            close_question(destination, OUTCOME_EXPIRED, ADMIT_REFUSED);
        }
    }
}
