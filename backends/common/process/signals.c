#include "backends/common/process/signals.h"

#include "backends/common/process/native.h"
#include "engine/base/file.h"

#include <unistd.h>

/* The last three are here only so that they do not act by themselves. */
static const int CAUGHT[] = {SIGINT,  SIGQUIT,  SIGTERM, SIGHUP,  SIGTSTP,
                             SIGCONT, SIGWINCH, SIGPIPE, SIGTTOU, SIGXFSZ};

bool signals_catch(Signals *signals, Error *error)
{
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < COUNT_OF(CAUGHT); i++) {
        struct sigaction action;
        if (sigaction(CAUGHT[i], NULL, &action) != 0 || action.sa_handler != SIG_IGN) {
            sigaddset(&caught, CAUGHT[i]);
        }
    }
    signals->events = native_watch_signals(&caught);
    if (signals->events < 0 || sigprocmask(SIG_BLOCK, &caught, &signals->previous_mask) != 0) {
        fd_close(&signals->events);
        return error_errno(error, "cannot watch for signals");
    }
    return true;
}

int signals_next(Signals *signals)
{
    return native_next_signal(signals->events, &signals->interrupt_typed);
}

bool signals_suspend(int number, bool whole_group)
{
    sigset_t stop;
    sigset_t mask;
    sigemptyset(&stop);
    sigaddset(&stop, number);
    if (kill(whole_group ? 0 : getpid(), number) != 0 ||
        sigprocmask(SIG_UNBLOCK, &stop, &mask) != 0) {
        return false;
    }
    sigset_t pending;
    return sigprocmask(SIG_SETMASK, &mask, NULL) == 0 && sigpending(&pending) == 0 &&
           sigismember(&pending, SIGCONT) == 1;
}

void signals_release(Signals *signals)
{
    if (signals->events < 0) {
        return;
    }
    while (signals_next(signals) != 0) {
    }
    fd_close(&signals->events);
    (void)sigprocmask(SIG_SETMASK, &signals->previous_mask, NULL); /* the arguments are valid */
}
