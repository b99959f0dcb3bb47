/* A plan takes each of some paths from one version to another. An apply and an undo each carry one
 * out, and saved versions are described by one. */
#pragma once

#include "engine/changes/changes.h"

typedef struct {
    Node node;
    uid_t owner;
    gid_t group;
} Version;

typedef struct {
    const char *path; /* as in a Change */
    int64_t slot;     /* names its saved file, and its entries in the holding directory */
    Version from;
    Version to;
    Node seen; /* what the last check found there. Not stored */
} Step;

typedef enum {
    PLAN_APPLY,
    PLAN_UNDO,
    PLAN_REMOVAL, /* what a command was about to do; it is never carried out */
} PlanKind;

typedef struct {
    PlanKind kind;
    const char *workspace;
    int64_t began_ns;    /* of the preview that it lands */
    const char *holding; /* the holding directory's name, when it has to be in the workspace */
    VECTOR(Step) steps;  /* in the order of a ChangeSet, with one for every directory on the way */
} ApplyPlan;

/* A directory on both sides: only its mode and time can change. */
bool step_stays(const Step *step);

/* The path of the directory that holds it. That of "." is ".". */
const char *step_parent(Arena *arena, const char *path);

/* Orders the steps, and leaves the lowest slot of each path. */
void plan_sort(ApplyPlan *plan);

/* NULL when there is none. The plan must be in order. */
Step *plan_find(const ApplyPlan *plan, const char *path);

/* Makes the present the new time of each directory that stays while its entries change. */
void plan_touch_parents(Arena *arena, const ApplyPlan *plan);

/* How many paths it changes, times aside. */
size_t plan_count_changes(const ApplyPlan *plan);

/* Only a `durable` write waits for the disk. */
bool plan_write(Arena *arena, const ApplyPlan *plan, const char *path, bool durable, Error *error)
    MUST_CHECK;
bool plan_read(Arena *arena, const char *path, ApplyPlan *plan, Error *error) MUST_CHECK;
