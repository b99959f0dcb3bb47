/* A call of a declared tool as a request's subject. */
#pragma once

#include "engine/pipeline/engine.h"
#include "engine/pipeline/request.h"
#include "engine/policy/policy.h"
#include "engine/sandbox/scratch.h"
#include "engine/tools/inspection.h"

typedef struct {
    Inspection inspection;
    Strings argv;             /* of one that is refused: its name and parameters, as they came */
    const char *refusal;      /* why it may not run, or NULL */
    const char *refusal_code; /* the same as a verdict's reason */
    CapSet access;            /* that it declares for these parameters */
    Mode mode; /* tells policy whether the workspace is written, and grants nothing */
    DeclaredRun declared;
} ToolRun;

/* Fails when there is no such tool. A draft or a parameter out of bounds is no failure here: the
 * pipeline denies and records it. */
const ToolRun *tool_resolve(Engine *engine, Arena *arena, const Places *places,
                            const ToolCall *call, Error *error) MUST_CHECK;

/* After waiting for the owner: whether it has changed, or lost its approval. */
bool tool_check_again(Engine *engine, Arena *arena, const Places *places, const ToolRun *tool,
                      bool *changed, Error *error) MUST_CHECK;

/* Gives the run the hashed program, its own /tmp in `scratch`, and no cache. The caller closes
 * `scratch`, also after a failure. */
bool tool_isolate(Arena *arena, const ToolRun *tool, Scratch *scratch, RunSpec *spec, Error *error)
    MUST_CHECK;

/* Counts a run that succeeded towards the tool's trial. A failure to is a note. */
void tool_count_success(Engine *engine, Arena *arena, const ToolRun *tool, RunResult *result);

bool tool_fixes_network(const ToolRun *tool);
