/* The supervisor's event loop. */
#include "backends/common/process/supervised.h"

#include "backends/common/process/init/process_tree.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <limits.h>
#include <unistd.h>

enum {
    GRACE_MS = 1000,          /* from SIGTERM to SIGKILL */
    INIT_PATIENCE_MS = 5000,  /* from ORDER_KILL to giving up on the init process */
    READER_PATIENCE_MS = 500, /* for a stalled reader, when the run was cut short */
    TERMINAL_CHECK_MS = 100,  /* a shell's `fg` sends a running job no signal */
    DELIVERY_CHECK_MS = 100,
    RESCUE_PASSES = 100,
    RESCUE_PAUSE_MS = 10,
};
enum { WAIT_CHANNEL = STREAM_INTERESTS, WAIT_SIGNALS, WAIT_OWNER, WAIT_MONITOR, WAIT_COUNT };

static void set_cut(Supervised *run, Cut cut)
{
    if (run->cut == CUT_NONE) {
        run->cut = cut;
    }
}

static void order_kill(Supervised *run)
{
    channel_say(run->channel, ORDER_KILL, 0);
    (void)kill(run->init, SIGCONT); /* in case the command stopped it; it is not reaped yet */
    run->kill_ordered = true;
    run->deadline = clock_steady_ms() + INIT_PATIENCE_MS;
}

/* Asks every process to end, and leaves them a moment to tidy up. */
static void begin_ending(Supervised *run, Cut cut, int number)
{
    if (run->cut != CUT_NONE) {
        return;
    }
    run->cut = cut;
    run->deadline = clock_steady_ms() + GRACE_MS;
    channel_say(run->channel, ORDER_SIGNAL_ALL, number);
    channel_say(run->channel, ORDER_SIGNAL_ALL, SIGCONT);
}

/* The init process does not answer. Without a PID namespace, its death alone would free the rest.
 */
static void kill_without_init(Supervised *run)
{
    ProcessTree tree;
    if (process_tree_open(&tree, run->init)) {
        for (int pass = 0; pass < RESCUE_PASSES && process_tree_signal(&tree, SIGKILL) > 0;
             pass++) {
            (void)poll(NULL, 0, RESCUE_PAUSE_MS); /* only a pause */
        }
        process_tree_close(&tree);
    }
    run->over = true;
}

static void on_deadline(Supervised *run)
{
    if (run->kill_ordered) {
        kill_without_init(run);
    } else if (run->cut != CUT_NONE) {
        order_kill(run);
    } else {
        begin_ending(run, CUT_BY_TIMEOUT, SIGTERM);
    }
}

static void hand_over_terminal(Supervised *run)
{
    run->streams.terminal.handed_over = true;
    channel_say(run->channel, ORDER_FOREGROUND, 0);
}

/* A key that made a signal sooner would reach nobody, or stop the command before its exec. */
static void offer_terminal(Supervised *run)
{
    if (run->command_started && terminal_take(&run->streams.terminal) &&
        !run->streams.terminal.handed_over) {
        hand_over_terminal(run);
    }
}

static PollRequest attend_to_owner(Supervised *run)
{
    const RunHooks *hooks = run->hooks;
    const bool called = run->called;
    run->called = false;
    return hooks->before_poll ? hooks->before_poll(hooks->context, called)
                              : (PollRequest){.fd = -1, .wait_ms = -1};
}

/* Waits for slow readers. A negative patience is endless, but a signal or the owner still ends the
 * wait. */
static void flush_output(Supervised *run, int patience_ms)
{
    struct pollfd events[] = {
        {.fd = -1}, {.fd = run->signals.events, .events = POLLIN}, {.fd = -1, .events = POLLIN}};
    while (!streams_flush(&run->streams, &events[0])) {
        if (patience_ms < 0) {
            const PollRequest owner = attend_to_owner(run);
            if (owner.stop) {
                set_cut(run, CUT_BY_OWNER);
                return;
            }
            events[2].fd = owner.fd;
        }
        if (poll(events, COUNT_OF(events), patience_ms) <= 0) {
            return;
        }
        run->called = events[2].revents != 0;
        if (events[1].revents == 0) {
            continue;
        }
        int number = run->over ? signals_next(&run->signals) : 0;
        if (number == SIGTSTP) {
            signals_suspend(number, false);
        } else if (number != SIGWINCH && number != SIGCONT && number != SIGPIPE) {
            return;
        }
    }
}

/* Stops as the command did, so that the shell sees it. The clock stops too, and therefore so must
 * every process of the run. */
static bool suspend(Supervised *run, int number)
{
    Terminal *terminal = &run->streams.terminal;
    /* In raw mode Ctrl-Z reached nobody else in this job. Only the user may stop them. */
    bool whole_job = terminal->suspend_typed;
    channel_say(run->channel, ORDER_SIGNAL_ALL, SIGSTOP);
    int64_t stopped_at = clock_steady_ms();
    flush_output(run, READER_PATIENCE_MS);
    terminal_release(terminal);
    bool stopped = signals_suspend(number, whole_job);
    int64_t away_ms = stopped ? clock_steady_ms() - stopped_at : 0;
    run->started_at += away_ms;
    run->deadline += away_ms;
    run->suspend_requested = false;
    offer_terminal(run);
    channel_say(run->channel, ORDER_SIGNAL_ALL, SIGCONT);
    return stopped;
}

static void on_command_stopped(Supervised *run, int number)
{
    Terminal *terminal = &run->streams.terminal;
    if (run->cut != CUT_NONE) {
        return;
    }
    if (terminal->master >= 0 && (number == SIGTTIN || number == SIGTTOU)) {
        terminal->wanted = true;
        if (terminal_take(terminal) || !suspend(run, number)) {
            hand_over_terminal(run);
        }
    } else if (run->suspend_requested || terminal->master >= 0) {
        suspend(run, SIGTSTP);
    }
}

static void on_report(Supervised *run)
{
    Message report;
    AUTO_CLOSE int descriptor = -1;
    if (!channel_receive(run->channel, &report, &descriptor)) {
        run->over = true;
        return;
    }
    switch (report.kind) {
    case REPORT_TERMINAL:
        terminal_connect(&run->streams.terminal, run->arena, fd_take(&descriptor), run->hooks);
        break;
    case REPORT_NETWORK:
        run->confinement->network.take(run->confinement->network.context, fd_take(&descriptor));
        break;
    case REPORT_MOUNTS:
        if (run->confinement->monitor != NULL) {
            run->confinement->monitor->attach(run->confinement->monitor->context, run->init,
                                              fd_take(&descriptor));
        }
        break;
    case REPORT_INTERCEPTING:
        interception_attach(run->confinement->interception, fd_take(&descriptor));
        break;
    case REPORT_NOT_INTERCEPTING:
        interception_miss(run->confinement->interception, fd_take(&descriptor));
        break;
    case REPORT_SETUP_FAILED:
        channel_describe_failure(&report, run->error);
        error_prefix(run->error, "cannot set up the sandbox");
        run->cut = CUT_BY_FAILURE;
        break;
    case REPORT_EXEC_FAILED:
        run->exec_error = report.value;
        break;
    case REPORT_STARTED:
        run->command_started = true;
        break;
    case REPORT_STOPPED:
        on_command_stopped(run, report.value);
        break;
    case REPORT_OVER_MEMORY:
        set_cut(run, CUT_BY_MEMORY);
        break;
    case REPORT_OVER_PROCESSES:
        set_cut(run, CUT_BY_PROCESSES);
        break;
    case REPORT_ENDED:
        run->over = true;
        run->init_ended = true;
        run->status = report.value;
        run->leftovers = report.leftovers;
        break;
    default:
        break;
    }
}

static void on_signal(Supervised *run, int number)
{
    const Terminal *terminal = &run->streams.terminal;
    if (number == SIGTERM || number == SIGHUP) {
        run->interrupting_signal = number;
        begin_ending(run, CUT_BY_REQUESTER, number);
    } else if (number == SIGINT || number == SIGQUIT || number == SIGTSTP) {
        run->suspend_requested |= number == SIGTSTP;
        channel_say(run->channel, ORDER_SIGNAL, number);
    } else if (number == SIGWINCH && terminal->master >= 0) {
        terminal_copy_size(terminal);
        if (!terminal->handed_over) {
            channel_say(run->channel, ORDER_SIGNAL, number);
        }
    }
}

/* The time that the owner takes to answer is not the command's. */
static int wait_for_events(Supervised *run, struct pollfd events[WAIT_COUNT], int64_t wait_ms,
                           bool asking)
{
    const bool clock_stands = asking && run->cut == CUT_NONE;
    const int64_t before = clock_stands ? clock_steady_ms() : 0;
    const int ready =
        gateway_poll(run->gateway, events, WAIT_COUNT, wait_ms < INT_MAX ? (int)wait_ms : INT_MAX);
    if (clock_stands) {
        const int64_t waited_ms = clock_steady_ms() - before;
        run->started_at += waited_ms;
        run->deadline += waited_ms;
    }
    return ready;
}

static PollRequest monitor_wishes(const Supervised *run)
{
    const Monitor *monitor = run->confinement->monitor;
    return monitor != NULL && run->cut != CUT_BY_FAILURE ? monitor->before_poll(monitor->context)
                                                         : (PollRequest){.fd = -1, .wait_ms = -1};
}

static void consult_monitor(Supervised *run)
{
    const Monitor *monitor = run->confinement->monitor;
    if (monitor == NULL || run->cut == CUT_BY_FAILURE) {
        return;
    }
    const MonitorVerdict verdict = monitor->check(monitor->context, run->error);
    if (verdict != MONITOR_GO_ON) {
        run->cut = CUT_BY_FAILURE;
        run->is_silenced = verdict == MONITOR_STOP_SILENTLY;
        order_kill(run);
    }
}

static void attend_once(Supervised *run)
{
    const int64_t held_ms = streams_release_due(&run->streams);
    PollRequest owner = attend_to_owner(run);
    if (held_ms >= 0) {
        poll_request_wake_by(&owner, held_ms);
    }
    if (owner.stop) {
        begin_ending(run, CUT_BY_OWNER, SIGTERM);
    }
    int64_t wait_ms = run->deadline - clock_steady_ms();
    if (wait_ms <= 0) {
        on_deadline(run);
        return;
    }
    Terminal *terminal = &run->streams.terminal;
    if (terminal->master >= 0 && !terminal->taken) {
        terminal_notice_unread_input(terminal);
        offer_terminal(run);
        wait_ms = wait_ms < TERMINAL_CHECK_MS ? wait_ms : TERMINAL_CHECK_MS;
    }
    if (owner.wait_ms >= 0 && owner.wait_ms < wait_ms) {
        wait_ms = owner.wait_ms;
    }
    const PollRequest monitor = monitor_wishes(run);
    if (monitor.wait_ms >= 0 && monitor.wait_ms < wait_ms) {
        wait_ms = monitor.wait_ms;
    }
    if (owner.answered) {
        gateway_reconsider(run->gateway);
        wait_ms = 0; /* that may have raised another question */
    }
    struct pollfd events[WAIT_COUNT];
    streams_interests(&run->streams, events);
    events[WAIT_CHANNEL] = (struct pollfd){.fd = run->channel, .events = POLLIN};
    events[WAIT_SIGNALS] = (struct pollfd){.fd = run->signals.events, .events = POLLIN};
    events[WAIT_OWNER] = (struct pollfd){.fd = owner.fd, .events = POLLIN};
    events[WAIT_MONITOR] = (struct pollfd){.fd = monitor.fd, .events = POLLIN};
    const int ready = wait_for_events(run, events, wait_ms, owner.asking);
    consult_monitor(run);
    if (ready <= 0) {
        return;
    }
    run->called = events[WAIT_OWNER].revents != 0;
    if (!run->is_silenced) {
        streams_advance(&run->streams, events);
    }
    if (events[WAIT_SIGNALS].revents != 0) {
        on_signal(run, signals_next(&run->signals));
    }
    if (events[WAIT_CHANNEL].revents != 0) {
        on_report(run);
    }
}

static bool is_interruption(int number)
{
    return number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGHUP;
}

/* The kernel delivers what a program wrote to a socket before it exited, so the gateway does too.
 */
static void deliver_last_bytes(Supervised *run)
{
    struct pollfd events[] = {{.fd = run->signals.events, .events = POLLIN},
                              {.fd = -1, .events = POLLIN}};
    while (gateway_is_delivering(run->gateway) && clock_steady_ms() < run->deadline) {
        const PollRequest owner = attend_to_owner(run);
        if (owner.stop) {
            return;
        }
        events[1].fd = owner.fd;
        if (gateway_poll(run->gateway, events, COUNT_OF(events), DELIVERY_CHECK_MS) <= 0) {
            continue;
        }
        run->called = events[1].revents != 0;
        if (events[0].revents != 0 && is_interruption(signals_next(&run->signals))) {
            return;
        }
    }
}

void run_attend(Supervised *run)
{
    const int64_t never = INT64_MAX / 2;
    int64_t timeout_ms = run->spec->capabilities->timeout_ms;
    run->started_at = clock_steady_ms();
    run->deadline = timeout_ms > 0 && timeout_ms < never ? run->started_at + timeout_ms : never;
    channel_say(run->channel, ORDER_START, 0);
    while (!run->over) {
        attend_once(run);
    }
    consult_monitor(run);
    run->duration_ms = clock_steady_ms() - run->started_at;
    if (run->cut == CUT_NONE) {
        deliver_last_bytes(run);
    }
    gateway_finish(run->gateway);
    streams_end(&run->streams);
    /* A command that finished has a right to all its output, however slowly someone pages it. */
    if (!run->is_silenced) {
        flush_output(run, run->cut == CUT_NONE ? -1 : READER_PATIENCE_MS);
    }
}
