/* One request, from its arrival to its end. A loaded record lives in the arena that it was loaded
 * into, has its secrets masked, and is hostile text. */
#pragma once

#include "engine/caps/connection.h"
#include "engine/policy/verdict.h"

typedef enum {
    OUTCOME_PENDING,
    OUTCOME_RUNNING,
    OUTCOME_SUCCESS, /* it ran to its end, with any exit code */
    OUTCOME_TIMEOUT,
    OUTCOME_ERROR,
    OUTCOME_DENIED,
    OUTCOME_EXPIRED,
    OUTCOME_INTERRUPTED,
} Outcome;

extern const char *const OUTCOME_NAMES[];

/* What has become of its previewed or saved changes. */
typedef enum { LANDING_NONE, LANDING_APPLIED, LANDING_UNDONE } LandingState;

extern const char *const LANDING_NAMES[];

typedef struct {
    const char *program; /* never NULL */
    RiskLevel level;
    const char *reason;
    Span span; /* in `command` */
} RecordPart;

enum { NO_EXIT_CODE = -1, NO_DURATION = -1 };

typedef struct {
    int64_t id;
    int64_t time_ms;
    int64_t started_ms; /* of a loaded one that ran: later than time_ms, if it waited */
    int64_t during;     /* of a question that a running command raised: that run's id; else 0 */

    const char *command;
    const char *cwd;
    const char *workspace;   /* Workspace.root */
    const char *grant_owner; /* Workspace.owner */
    const char *session;
    const char *requester; /* the name of the program that asks, or NULL */
    const char *purpose;   /* --reason, or NULL */
    const char *tool;      /* NULL for a shell command */

    RiskLevel risk;
    VECTOR(RecordPart) parts;
    Decision decision;
    Strings reasons;         /* codes, such as "first_execution" */
    const char *explanation; /* the same in one sentence, or NULL */
    CapSet diff;             /* what it adds to what is already allowed */
    Capabilities capabilities;
    const char *backend;
    Strings gaps;          /* what that backend does not enforce for this run */
    GrantOffers offers;    /* empty when only `once` is possible */
    int64_t deadline_ms;   /* when a pending request expires, on the wall clock; else 0 */
    bool unused;           /* it expired after it was approved, because its ticket never came */
    int64_t held_until_ms; /* of a pending one that is approved and awaits its ticket; else 0 */
    Strings rules_used;    /* identities, for claim_open() to count. A loaded record has none */

    Answerer answered_by;
    Scope scope;
    CapSet withheld;     /* what the owner unticked of the diff */
    const char *message; /* the owner's words with a denial, or the cause of an error; or NULL */

    Outcome outcome;
    int exit_code;       /* or NO_EXIT_CODE */
    int64_t duration_ms; /* or NO_DURATION */
    Strings notes;       /* what Bailiff reported about the run */
    Connections connections;
    LandingState landing;

    bool altered; /* an event of it is missing or not signed, so it may be untrue */
} Record;

typedef VECTOR(Record) Records;

/* Pending or running. */
bool outcome_is_live(Outcome outcome);

/* Pending, and not held for a ticket. */
bool record_is_open(const Record *record);

/* Every field, as `audit --json` and `pending --json` print it. The caller owns the result. */
json_t *record_to_json(Arena *arena, const Record *record);
