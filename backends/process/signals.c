#include "backends/process/signals.h"

#include "engine/base/file.h"

#include <sys/signalfd.h>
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
    signals->events = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals->events < 0 || sigprocmask(SIG_BLOCK, &caught, &signals->previous_mask) != 0) {
        fd_close(&signals->events);
        return error_errno(error, "cannot watch for signals");
    }
    return true;
}

int signals_next(Signals *signals)
{
    struct signalfd_siginfo event;
    if (read(signals->events, &event, sizeof event) <= 0) {
        return 0;
    }
    if (event.ssi_signo == SIGINT) {
        signals->interrupt_typed = event.ssi_code == SI_KERNEL;
    }
    return (int)event.ssi_signo;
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
