/* With valid arguments, none of the calls whose results are dropped here can fail. */
#include "library/thread_state.h"

#include "engine/base/arena.h"
#include "engine/base/platform.h"

#include <pthread.h>

static const int WRITE_SIGNALS[] = {SIGPIPE, SIGXFSZ};

void manners_enter(Manners *manners)
{
    sigset_t quiet;
    sigemptyset(&quiet);
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++) {
        sigaddset(&quiet, WRITE_SIGNALS[i]);
    }
    (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &manners->cancel_state);
    (void)pthread_sigmask(SIG_BLOCK, &quiet, &manners->mask);
    (void)sigpending(&manners->pending);
    manners->plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* this one takes no memory */
    manners->locale = uselocale(manners->plain);
}

void manners_leave(const Manners *manners)
{
    (void)uselocale(manners->locale);
    if (manners->plain) {
        freelocale(manners->plain);
    }
    sigset_t pending;
    (void)sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++) {
        const int number = WRITE_SIGNALS[i];
        if (sigismember(&pending, number) == 1 && sigismember(&manners->pending, number) != 1) {
            (void)platform_take_signal(number);
        }
    }
    (void)pthread_sigmask(SIG_SETMASK, &manners->mask, NULL);
    (void)pthread_setcancelstate(manners->cancel_state, NULL);
}
