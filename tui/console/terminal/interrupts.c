/* With constant arguments such as these, the signal calls cannot fail. */
#include "tui/console/terminal/interrupts.h"

#include "tui/console/terminal/screen.h"

static const int CAUGHT[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE,  SIGALRM,
                             SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT, SIGWINCH, SIGCHLD};
static const int CRASHES[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static volatile sig_atomic_t ending;
static volatile sig_atomic_t suspend;
static volatile sig_atomic_t redraw;

static void note(int number)
{
    if (number == SIGTSTP) {
        suspend = 1;
    } else if (number == SIGWINCH || number == SIGCONT) {
        redraw = 1;
    } else if (number != SIGCHLD) { /* which only wakes it, so that a guide can look again */
        ending = number;
    }
}

static void crash(int number)
{
    screen_rescue();
    (void)raise(number); /* its handler has been reset, so this ends the process */
}

sigset_t interrupts_catch(void)
{
    sigset_t caught;
    sigset_t sleeping;
    sigemptyset(&caught);
    sigprocmask(SIG_BLOCK, NULL, &sleeping);
    for (size_t i = 0; i < COUNT_OF(CAUGHT); i++) {
        sigaddset(&caught, CAUGHT[i]);
        sigdelset(&sleeping, CAUGHT[i]);
        sigaction(CAUGHT[i], &(struct sigaction){.sa_handler = note}, NULL);
    }
    sigprocmask(SIG_BLOCK, &caught, NULL);
    const struct sigaction once = {.sa_handler = crash, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(CRASHES); i++) {
        sigaction(CRASHES[i], &once, NULL);
    }
    return sleeping;
}

Interrupts interrupts_take(const sigset_t *sleeping_mask)
{
    /* A sleep that ends at once, because input is ready, lets no signal in. */
    sigset_t awake;
    sigprocmask(SIG_SETMASK, sleeping_mask, &awake);
    sigprocmask(SIG_SETMASK, &awake, NULL);

    const Interrupts arrived = {ending, suspend != 0, redraw != 0};
    suspend = 0;
    redraw = 0;
    return arrived;
}

void interrupts_stop(void)
{
    struct sigaction handler;
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &handler);
    (void)raise(SIGTSTP); /* it stays pending until the next line */
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    sigaction(SIGTSTP, &handler, NULL);
}
