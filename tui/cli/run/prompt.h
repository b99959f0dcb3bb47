/* Asking in place, on the requester's own terminal, for `prompt: tty`. */
#pragma once

#include "engine/approval/queue.h"

/* Shows the question. Returns the terminal, which the caller closes, or -1 when there is none. */
int prompt_open(Arena *arena, const char *home, const Record *record);

/* Reads one line. Anything but a scope that is on offer denies. False at the end of input. */
bool prompt_read(int terminal, const Record *record, Answer *answer);
