#include "tui/console/loop.h"

#include "engine/approval/presence.h"
#include "engine/approval/watch.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "tui/console/launcher.h"
#include "tui/console/mouse.h"
#include "tui/console/notifier.h"
#include "tui/console/terminal/interrupts.h"
#include "tui/console/terminal/screen.h"

#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128, WORK_BETWEEN_FRAMES_MS = 15 };

typedef struct {
    Console *console;
    Screen *screen;
    Watch *watch;
    Notifier notifier;
    sigset_t sleeping_mask;
    int ending_signal;
} Loop;

/* Returns how long it may sleep. */
static int64_t show(Loop *loop, Arena *arena)
{
    Console *console = loop->console;
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const Pen pen = {scratch, screen_is_ascii(loop->screen), console->engine->host.home,
                     clock_wall_ms()};
    const Rect area = screen_area(loop->screen);
    const int64_t subject = console->subject;
    console->steady_ms = clock_steady_ms();
    const int64_t notifier_ms = notifier_tend(&loop->notifier, console);
    const Frame frame = console_draw(console, &pen, area.width, area.height);
    screen_paint(loop->screen, &frame.canvas);
    screen_announce(loop->screen, console_waiting(console), console->ringing);
    console->ringing = false;

    const int64_t sleep_ms = console_sleep_ms(console, &frame);
    if (console->subject != subject) {
        /* Painting can be slow, and the delay counts from when the request could be seen. */
        console->steady_ms = clock_steady_ms();
        console_disarm(console);
    }
    return notifier_ms >= 0 && (sleep_ms < 0 || notifier_ms < sleep_ms) ? notifier_ms : sleep_ms;
}

/* True if any was done, and there may be more. */
static bool work(Console *console)
{
    console->steady_ms = clock_steady_ms();
    const int64_t until_ms = console->steady_ms + WORK_BETWEEN_FRAMES_MS;
    bool worked = false;
    while (console->steady_ms < until_ms && console_work(console)) {
        console->steady_ms = clock_steady_ms();
        worked = true;
    }
    return worked;
}

static void take_keys(Loop *loop)
{
    Input inputs[KEY_BATCH];
    size_t count = 0;
    if (!screen_read(loop->screen, inputs, &count)) {
        loop->ending_signal = SIGHUP;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (mouse_made(inputs[i].key)) {
            mouse_press(loop->console, inputs[i]);
        } else if (inputs[i].key.code == PRESS_REDRAW) {
            screen_reset(loop->screen);
            console_disarm(loop->console);
        } else {
            console_press(loop->console, inputs[i].key);
        }
    }
}

/* True when the screen has been disturbed, and must be drawn before any key counts. */
static bool take_signals(Loop *loop)
{
    Interrupts signals = interrupts_take(&loop->sleeping_mask);
    if (signals.suspend && !signals.ending) {
        screen_release(loop->screen);
        interrupts_stop();
        /* `kill %1` continues it only to end it, and taking the screen would stop it again. */
        signals.ending = interrupts_take(&loop->sleeping_mask).ending;
    }
    loop->ending_signal = signals.ending;
    loop->console->steady_ms = clock_steady_ms();
    if (!signals.ending && (signals.suspend || signals.redraw)) {
        screen_reset(loop->screen);
        console_disarm(loop->console);
    }
    return signals.ending || signals.suspend || signals.redraw;
}

/* Keys are taken before the store is read again, so they act on what the owner saw. */
static bool turn(Arena *arena, void *context, Error *error)
{
    Loop *loop = context;
    Console *console = loop->console;
    while (!console->quitting && !loop->ending_signal) {
        launcher_attend(console);
        if (console->outdated) {
            console->steady_ms = clock_steady_ms();
            console_load(console);
        }
        const bool busy = work(console);
        const int64_t sleep_ms = show(loop, arena);
        if (console_do_task(console)) {
            continue;
        }
        WatchEvents events = {0};
        if (!watch_wait(loop->watch, STDIN_FILENO, busy ? 0 : sleep_ms, &loop->sleeping_mask,
                        &events, error)) {
            return false;
        }
        console->outdated = events.changed;
        if (!take_signals(loop) && events.input) {
            take_keys(loop);
        }
    }
    return true;
}

bool console_run(Arena *arena, Engine *engine, const Guide *guide, int *status, Error *error)
{
    if (!screen_check(error) || !engine_store(engine, error)) {
        return false;
    }
    AUTO_CLOSE int presence = presence_announce(engine->store, error);
    if (presence < 0) {
        return false;
    }
    Error why_not; /* the header points to `doctor`, which has room to explain */
    Loop loop = {.console = console_open(arena, engine, engine_backend(engine, &why_not), guide)};
    loop.watch = watch_open(engine->store, arena, error);
    if (!loop.watch) {
        return false;
    }
    loop.sleeping_mask = interrupts_catch();
    loop.screen = screen_open(arena, &engine->host.environment, error);
    /* Under a guard of its own, so that the terminal is restored even when memory runs out. */
    const bool succeeded = loop.screen && arena_guard(arena, turn, &loop, error);
    if (loop.screen) {
        screen_close(loop.screen);
    }
    console_close(loop.console);
    launcher_close(loop.console);
    watch_close(loop.watch);
    *status = loop.ending_signal ? SIGNAL_STATUS_BASE + loop.ending_signal : 0;
    return succeeded;
}
