/* fill_history COUNT: appends that many finished requests to the store of this environment, through
 * the store's own code, spread over the last 90 days. It runs none of them. */
#include "engine/base/clock.h"
#include "engine/store/record_form.h"
#include "engine/store/requests.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { PER_TRANSACTION = 5000, PER_SESSION = 400, DAYS = 90, MS_PER_DAY = 86400000 };

static const struct {
    const char *program;
    const char *arguments;
    RiskLevel level;
    Decision decision;
    Outcome outcome;
} KINDS[] = {
    {"git", "log --oneline -n", RISK_SAFE, DECISION_ALLOW, OUTCOME_SUCCESS},
    {"grep", "-rn 'struct order' src/module", RISK_SAFE, DECISION_ALLOW, OUTCOME_SUCCESS},
    {"cat", "docs/chapter", RISK_SAFE, DECISION_ALLOW, OUTCOME_SUCCESS},
    {"make", "-j4 test CASE=", RISK_CAUTION, DECISION_ALLOW, OUTCOME_SUCCESS},
    {"ls", "-la build/step", RISK_SAFE, DECISION_ALLOW, OUTCOME_SUCCESS},
    {"rm", "-r build/step", RISK_CAUTION, DECISION_ASK, OUTCOME_SUCCESS},
    {"pytest", "-q tests/test_case", RISK_CAUTION, DECISION_ALLOW, OUTCOME_TIMEOUT},
    {"./seed", "--rows ", RISK_UNKNOWN, DECISION_ASK, OUTCOME_EXPIRED},
    {"git", "reset --hard HEAD~", RISK_DANGEROUS, DECISION_ESCALATE, OUTCOME_DENIED},
};

/* These two stand in for engine/base/clock.c, so that the events carry their made-up times. */
static int64_t pretended_ms;

int64_t clock_wall_ms(void)
{
    return pretended_ms;
}

int64_t clock_steady_ms(void)
{
    return pretended_ms;
}

static Record make_record(Arena *arena, const Host *host, int64_t number)
{
    const size_t kind = (size_t)number % COUNT_OF(KINDS);
    const bool asked = KINDS[kind].decision != DECISION_ALLOW;
    Record record = {
        .command = str_format(arena, "%s %s%lld", KINDS[kind].program, KINDS[kind].arguments,
                              (long long)number),
        .cwd = host->cwd,
        .workspace = host->cwd,
        .grant_owner = host->cwd,
        .session = str_format(arena, "agent-%lld", (long long)(number / PER_SESSION)),
        .risk = KINDS[kind].level,
        .decision = KINDS[kind].decision,
        .backend = "linux",
        .answered_by = asked ? ANSWERED_BY_CONSOLE : ANSWERED_BY_POLICY,
        .outcome = KINDS[kind].outcome,
        .exit_code = NO_EXIT_CODE,
        .duration_ms = NO_DURATION,
    };
    capset_add(arena, &record.capabilities.access, CAP_READ, host->cwd);
    VECTOR_PUSH(arena, &record.parts,
                (RecordPart){KINDS[kind].program, record.risk, "is made up", {0, 0}});
    return record;
}

/* As for a real run, the start and the end are an event each. */
static bool add_request(Store *store, Arena *arena, int64_t number, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Record record = make_record(scratch, store->host, number);
    const Outcome outcome = record.outcome;
    record.outcome = OUTCOME_RUNNING;
    if (!request_next_id(store, &record.id, error) ||
        !request_insert(store, scratch, &record, NULL, error)) {
        return false;
    }
    record.outcome = outcome;
    record.exit_code = outcome == OUTCOME_SUCCESS ? 0 : NO_EXIT_CODE;
    return request_change(store, scratch, record.id, EVENT_ENDED,
                          record_end_to_stored(scratch, &record), error);
}

static bool add_requests(Store *store, Arena *arena, int64_t count, Error *error)
{
    for (int64_t done = 0; done < count;) {
        bool added = transaction_begin_write(store, error);
        for (int i = 0; added && i < PER_TRANSACTION && done < count; i++) {
            pretended_ms += (int64_t)DAYS * MS_PER_DAY / count;
            added = add_request(store, arena, ++done, error);
        }
        if (!transaction_end(store, added, error)) {
            return false;
        }
    }
    return true;
}

static bool fill(Arena *arena, void *context, Error *error)
{
    const Strings environment = strings_from_array(arena, (const char *const *)environ);
    Host host;
    pretended_ms = (int64_t)time(NULL) * MS_PER_SECOND - (int64_t)DAYS * MS_PER_DAY;
    Store *store = host_describe(arena, &environment, NULL, &host, error)
                       ? store_open(arena, &host, error)
                       : NULL;
    const bool filled = store && add_requests(store, arena, *(const int64_t *)context, error);
    store_close(store);
    return filled;
}

int main(int argc, char **argv)
{
    AUTO_ARENA Arena *arena = arena_new();
    Error error = {"usage: BAILIFF_HOME=SCRATCH fill_history COUNT"};
    int64_t count = 0;
    if (argc == 2 && str_to_number(argv[1], &count) && getenv("BAILIFF_HOME") && arena &&
        arena_guard(arena, fill, &count, &error)) {
        return EXIT_SUCCESS;
    }
    (void)fprintf(stderr, "%s\n", error.message); /* nowhere else to report to */
    return EXIT_FAILURE;
}
