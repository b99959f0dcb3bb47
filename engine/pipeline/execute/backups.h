/* Keeps what a command is about to remove, so that it can be undone. A failure is only a note. */
#pragma once

#include "engine/pipeline/recorder.h"

/* Just before the command of a stored record starts. True when it kept something. */
bool backups_take(Arena *arena, const Plan *plan, Recorder *recorder);

/* Once that command has ended. */
void backups_tidy(Arena *arena, const Plan *plan, Recorder *recorder);
