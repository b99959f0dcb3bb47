/* The first half of the pipeline: parse, analyse, resolve capabilities, decide. It runs nothing and
 * records nothing. One Judge serves any number of commands that share a request's options. */
#pragma once

#include "engine/pipeline/request.h"
#include "engine/pipeline/selection.h"
#include "engine/policy/policy.h"

typedef struct {
    Engine *engine;
    const Request *request;
    const char *session;
    Config workspace_config;
    Places *places;
    Analyser analyser;
    CapSet requested;
    const DeclaredRun *tool; /* NULL for a command */
    Selection selection;     /* for the line that was judged last */
    Selection unruled;       /* kept aside while that follows a rule */
    bool beyond_usual;       /* the request names a remote or weaker backend */
    bool has_grants; /* false keeps the store shut: there is none, or it is not needed yet */
} Judge;

typedef struct {
    Analysis analysis;
    Conditions conditions; /* evaluated once, however often it is judged */
    Placement placement;
    Verdict verdict;
    Capabilities capabilities;
    const Backend *backend; /* NULL when there is no sandbox and the fallback is to deny */
    const char *warning;    /* to tell the requester before it runs, or NULL */
} Plan;

/* Lives in `arena`, and borrows the engine and the request. Fails on a bad option or file. */
Judge *judge_open(Engine *engine, Arena *arena, const Request *request, Error *error) MUST_CHECK;

/* Decides for the selection's present backend. Fails only when the grants cannot be read. */
bool judge_command(Judge *judge, Arena *arena, const CommandText *command, Plan *plan, Error *error)
    MUST_CHECK;

/* Decides again on the same analysis, with the grants as they are now. */
bool judge_again(Judge *judge, Arena *arena, Plan *plan, Error *error) MUST_CHECK;

/* What the plan's backend would not enforce. */
Strings judge_gaps(const Judge *judge, Arena *arena, const Plan *plan);
