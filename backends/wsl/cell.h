/* One run's directory in the distro, and the steps that its control script takes there. */
#pragma once

#include "backends/wsl/wsl_exe.h"

typedef struct {
    const Wsl *wsl;
    const char *directory;
} Cell;

typedef struct {
    const char *place;   /* where the command sees its files */
    const char *command; /* a script for sh */
    bool writable;
    bool networked;
} CellPlan;

/* Only chooses a name. It borrows `wsl`. */
Cell cell_new(const Wsl *wsl);

/* Verifies the distro, then makes the directory. */
bool cell_make(const Cell *cell, const CellPlan *plan, Error *error) MUST_CHECK;

/* wsl.exe's arguments for a step of WSL_CONTROL. */
Strings cell_step(const Cell *cell, const char *step);

/* Kills what still runs. `status` is the command's, or -1 if it has none: then `trouble` is what
 * the distro said about that, if anything. */
bool cell_finish(const Cell *cell, int *status, const char **trouble, Error *error) MUST_CHECK;

/* Kills what still runs too. A directory that was never made is no failure. */
bool cell_remove(const Cell *cell, Error *error) MUST_CHECK;

/* Removes the directories of runs whose Bailiff is gone, and appends a line for each. */
bool cell_prune(const Wsl *wsl, Strings *lines, Error *error) MUST_CHECK;
