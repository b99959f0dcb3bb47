/* What the engine needs of the calling thread, set for the length of a call and then put back: the
 * C locale, no cancellation, and failed writes that are errors and not signals. */
#pragma once

#include <locale.h>
#include <signal.h>

typedef struct {
    locale_t plain;
    locale_t locale;
    int cancel_state;
    sigset_t mask;
    sigset_t pending;
} ThreadState;

void thread_state_enter(ThreadState *thread_state);
void thread_state_leave(const ThreadState *thread_state);
