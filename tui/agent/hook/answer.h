/* A hook's one answer. Every agent carries on when its hook crashes or is late, so from
 * hook_answer_arm() on, a signal, a crash or the deadline ends the process with a denial. */
#pragma once

#include "tui/agent/hook/call.h"

/* Allocates nothing. For an agent of NULL, a denial is exit status 2, which all of them heed. */
void hook_answer_arm(const Agent *agent);

/* Moves the deadline to this long from now. */
bool hook_answer_within(int64_t milliseconds, Error *error) MUST_CHECK;

/* Denies for lack of memory and exits, if armed. */
void hook_answer_exhausted(void);

/* Each of these gives the answer, and returns the exit status. */
int hook_answer_deny(Arena *arena, const char *reason);
int hook_answer_abstain(void);  /* the agent's own permissions decide */
int hook_answer_approved(void); /* the owner has allowed this use of a file tool */
int hook_answer_replace(Arena *arena, const HookCall *call, const char *field, const char *value);
