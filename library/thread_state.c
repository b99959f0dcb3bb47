/* With valid arguments, none of the calls whose results are dropped here can fail. */
#include "library/thread_state.h"

#include "engine/base/arena.h"
#include "engine/base/platform.h"

#include <pthread.h>

static const int WRITE_SIGNALS[] = {SIGPIPE, SIGXFSZ};

void thread_state_enter(ThreadState *thread_state)
{
    sigset_t quiet;
    sigemptyset(&quiet);
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++) {
        sigaddset(&quiet, WRITE_SIGNALS[i]);
    }
    (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &thread_state->cancel_state);
    (void)pthread_sigmask(SIG_BLOCK, &quiet, &thread_state->mask);
    (void)sigpending(&thread_state->pending);
    thread_state->plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* this one takes no memory */
    thread_state->locale = uselocale(thread_state->plain);
}

void thread_state_leave(const ThreadState *thread_state)
{
    (void)uselocale(thread_state->locale);
    if (thread_state->plain) {
        freelocale(thread_state->plain);
    }
    sigset_t pending;
    (void)sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++) {
        const int number = WRITE_SIGNALS[i];
        if (sigismember(&pending, number) == 1 &&
            sigismember(&thread_state->pending, number) != 1) {
            (void)platform_take_signal(number);
        }
    }
    (void)pthread_sigmask(SIG_SETMASK, &thread_state->mask, NULL);
    (void)pthread_setcancelstate(thread_state->cancel_state, NULL);
}
