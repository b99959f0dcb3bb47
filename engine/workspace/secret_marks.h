/* A file that git tracks is no secret, and a run can write git's index. So the secrets that a run
 * may not read are marked in the state directory before it starts, and a marked file stays a secret
 * whatever the index says:  secret_marks_begin -> the run -> secret_marks_end.
 *
 * At the end, a file that has entered an index keeps a mark until it has left again. The marks of a
 * killed run hold until a later run has done the same for them. */
#pragma once

#include "engine/config/host.h"

typedef struct {
    const char *file; /* NULL when nothing was marked */
    int lock;         /* held while the run lives */
} RunMarks;

bool secret_marks_begin(Arena *arena, const Host *host, const Strings *paths, RunMarks *marks,
                        Error *error) MUST_CHECK;

/* Adds a note for each file that has entered an index. */
void secret_marks_end(Arena *arena, const Host *host, RunMarks *marks, Strings *notes);

/* Removes the lasting marks of files that are gone, from the disk and from every index. */
bool secret_marks_prune(Arena *arena, const Host *host, Error *error) MUST_CHECK;

/* Those of `paths` that are marked, or that none of the repositories at `tops` tracks. */
Strings secret_marks_untracked(Arena *arena, const Host *host, const Strings *tops,
                               const Strings *paths);
