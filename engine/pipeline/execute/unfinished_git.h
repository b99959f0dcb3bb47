/* A fetch during a run can bring a change to a protected file that nobody was asked about. git then
 * stops halfway, or leaves the file as it was. */
#pragma once

#include "engine/pipeline/plan.h"

/* The line that names the file and says how to finish, or NULL. `notes` are the run's so far. */
const char *unfinished_git_note(Arena *arena, const Plan *plan, const char *output,
                                const Strings *notes);
