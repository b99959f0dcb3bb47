/* The second stage: the analysis, the backend, the decision and the capabilities. Making a plan
 * runs no command and writes nothing, and a plan never changes. It lives in the arena that is
 * given, and borrows what it is made from. */
#pragma once

#include "engine/pipeline/engine.h"
#include "engine/pipeline/plan/selection.h"
#include "engine/pipeline/request.h"
#include "engine/policy/policy.h"

typedef struct Context Context;
typedef struct Plan Plan;

/* A host that a running command reaches for. */
typedef struct {
    const Plan *run;
    int64_t run_id;
    const CapSet *withheld; /* from that run, by the owner */
    const char *host;
    int port;
} HostRequest;

struct Plan {
    const Context *context;
    Selection selection;
    const Places *places; /* as that backend has them */
    Analysis analysis;
    Conditions conditions; /* evaluated once, however often it is decided */
    Placement placement;
    CapSet requested; /* the context's, and the backend if that needs leave */

    Verdict verdict;
    Capabilities capabilities;
    const Backend *backend; /* NULL when there is no sandbox and the fallback is to deny */
    const char *warning;    /* to tell the requester before it runs, or NULL */

    const HostRequest *connection; /* of a question during a run; else NULL */
};

/* These fail only when the grants cannot be read. With `grants` NULL, there are none. */
const Plan *plan_make(Arena *arena, const Context *context, const Probes *probes, Store *grants,
                      Error *error) MUST_CHECK;

/* The running command's plan, with a verdict on the host, which its capabilities then include. */
const Plan *plan_for_host(Arena *arena, const HostRequest *connection, Store *grants, Error *error)
    MUST_CHECK;

/* Decides again on the same analysis, with the grants as they are now. */
const Plan *plan_again(Arena *arena, const Plan *plan, Store *grants, Error *error) MUST_CHECK;

const Plan *plan_with_capabilities(Arena *arena, const Plan *plan, const Capabilities *capabilities)
    NEVER_NULL;

/* Both are false for one that is denied, or has no backend. */
bool plan_is_allowed(const Plan *plan);
bool plan_needs_owner(const Plan *plan);

/* What the parts name, less what every command has, then what the flags and the mode add. */
CapSet plan_needs(Arena *arena, const Plan *plan);

/* What its backend would not enforce. */
Strings plan_gaps(Arena *arena, const Plan *plan);
