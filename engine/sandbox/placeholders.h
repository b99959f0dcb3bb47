/* A hooks directory or an included file that git's settings name takes effect the moment that it
 * appears. So while one is missing, a run gets an empty one to mount read-only. */
#pragma once

#include "engine/sandbox/view/view.h"

typedef struct {
    const char *path;
    int lock; /* shared by the runs that have mounted it */
} Placeholder;

typedef struct {
    VECTOR(Placeholder) held;
    Strings directories; /* those that this run made, parents first */
} Placeholders;

/* Before view_plan(). Whatever happens, remove them afterwards. */
bool placeholders_make(Arena *arena, const RunSpec *spec, Placeholders *placeholders, Error *error)
    MUST_CHECK;

/* Has git ignore the files among them, so that none is committed. */
void placeholders_spare(const Placeholders *placeholders, FsView *view);

/* Removes those that no other run uses, unless the owner has put something in them. */
void placeholders_remove(Arena *arena, Placeholders *placeholders);
