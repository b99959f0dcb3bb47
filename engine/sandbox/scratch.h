/* The host directories behind a run: the lasting private ones, and its own scratch directory under
 * the state directory. A run holds a lock on that, so what a killed run left can be told apart. */
#pragma once

#include "engine/sandbox/view/view.h"

typedef struct {
    const char *path; /* NULL until it is needed */
    int lock;
} Scratch;

/* Before view_plan(): makes those of Bailiff's directories that the run could otherwise create. */
bool scratch_claim_own(Arena *arena, const RunSpec *spec, Error *error) MUST_CHECK;

/* Makes the sources of the view's private entries. */
bool scratch_make_private(Arena *arena, const FsView *view, Error *error) MUST_CHECK;

/* Makes the run's directory unless it is there, and sweeps up after other runs. */
bool scratch_open(Arena *arena, const Host *host, Scratch *scratch, Error *error) MUST_CHECK;

/* Removes what killed runs left. One system call where no run has needed a scratch directory. */
void scratch_sweep(Arena *arena, const Host *host);

/* Has the sweep remove one more directory, within the state directory, if this run is killed. */
bool scratch_adopt(Arena *arena, const Host *host, const Scratch *scratch, const char *directory,
                   Error *error) MUST_CHECK;

/* Removes the directory, if it was made. With `keep`, it stays for a week instead. */
void scratch_close(Arena *arena, Scratch *scratch, bool keep, Strings *notes);

/* A fresh name in the directory of `path`: NAME.LABEL-RANDOM. */
const char *scratch_name_beside(Arena *arena, const char *path, const char *label);

/* Opens a resolved path as a base for *at calls, and follows no link. -1 and errno
 * on failure. */
int scratch_open_directory(const char *path);

/* Appends a regular file of this user's that has no other name, and follows no link to it. */
bool scratch_read_plain(Arena *arena, const char *path, size_t limit, Text *content) MUST_CHECK;

/* Renames, and fails with EEXIST rather than replace anything. */
bool scratch_rename(int from_directory, const char *from, int to_directory, const char *to)
    MUST_CHECK;
