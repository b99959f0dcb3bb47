/* Whether the sandbox refused a command a path, worked out afterwards from the run's view and the
 * host's files. Nothing inside a closed sensitive directory, or Bailiff's own, is looked at: the
 * answer is the same for a name that is there and one that is not. */
#pragma once

#include "engine/sandbox/view/view.h"

typedef struct {
    Capability need; /* its path is resolved */
    Place place;
    Shape shape; /* on the host, now */
    bool refused;
    bool closed; /* it is in a sensitive, denied or Bailiff's own place, and `shape` is a guess */
    Touch touch;
    Strings
        holds; /* for a directory that could not be removed or renamed: what keeps it in place */
} Attempt;

typedef VECTOR(Attempt) Attempts;

/* What one run was confined to. */
typedef struct {
    const RunSpec *spec;
    unsigned guards; /* its backend's */
    FsView view;
} Confines;

/* False when it needs no grant, or would fail outside the sandbox too. */
bool attempt_judge(Arena *arena, const Confines *confines, const Touch *touch, Attempt *attempt)
    MUST_CHECK;

/* Those of a trace that need a grant, whether they had it or not. */
Attempts attempts_from_trace(Arena *arena, const Confines *confines, const Trace *trace);

/* The attempts that the output complains of, as far as the view and the host bear it out. The view
 * is planned here, and only if an error names a path. */
Attempts attempts_from_output(Arena *arena, Confines *confines, const Text *output, int exit_code);

/* The path to grant for it: a directory where the name alone would not do. */
const char *attempt_grant_path(Arena *arena, const Places *places, const Attempt *attempt);

/* What a watched run did. */
typedef struct {
    const Places *places;
    Attempts attempts;
    bool forked;
    bool incomplete;
} Observation;
