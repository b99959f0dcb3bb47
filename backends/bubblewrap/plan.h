/* What bwrap is told to build: a Layout, as arguments. */
#pragma once

#include "backends/linux/root_mounts.h"
#include "engine/sandbox/scratch.h"

/* bwrap follows a link at either end of a mount, so these are mounted after it. */
typedef struct {
    const char *link; /* both as the command sees them */
    const char *path;
} LinkMount;

/* bwrap has no overlays either, so one is put over the tree that it mounted. */
typedef struct {
    const char *path;
    const char *layers; /* with "." for the tree */
    Strings mounts;     /* those directly in it, relative to it */
} OverlaidTree;

typedef struct {
    Arena *arena;
    Strings argv;
    VECTOR(int) descriptors; /* those that `argv` names; owned */
    VECTOR(LinkMount) links;
    VECTOR(OverlaidTree) overlaid; /* the deepest first */
    Strings devices;    /* to make read-only afterwards: bwrap's own way would also disable them */
    const FsView *view; /* NULL for a probe */
    const char *cwd;
    Scratch scratch; /* holds what is shown at ROOT_SUPPORT */
} BwrapPlan;

/* Finds bwrap and starts the arguments. Whatever happens, close the plan. */
bool plan_open(Arena *arena, BwrapPlan *plan, Error *error) MUST_CHECK;

/* One of these completes it: for a run, or to find out whether bwrap works here. */
bool plan_run(BwrapPlan *plan, const RunSpec *spec, const Layout *layout, Error *error) MUST_CHECK;
bool plan_probe(BwrapPlan *plan, Error *error) MUST_CHECK;

void plan_close(BwrapPlan *plan, Strings *notes);
