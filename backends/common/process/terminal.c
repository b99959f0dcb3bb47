#include "backends/common/process/terminal.h"

#include "backends/common/process/native.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { UNREAD_PATIENCE_MS = 200 };

/* An open file of our own can be non-blocking without upsetting the shell. */
static int reopen(int fd)
{
    char own_name[PATH_MAX];
    native_terminal_path(fd, own_name);
    const char *const names[] = {own_name, "/dev/tty"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_CLOSE int again = open(names[i], O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
        if (native_terminal_device(again) == native_terminal_device(fd) &&
            tcgetpgrp(again) == tcgetpgrp(fd)) {
            return fd_take(&again);
        }
    }
    return fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_STREAMS);
}

/* A terminal that does not control this process has no background. */
static bool in_foreground(const Terminal *terminal)
{
    pid_t group = tcgetpgrp(terminal->real);
    return group < 0 || group == getpgrp();
}

static int bytes_typed(const Terminal *terminal)
{
    int count = 0;
    return ioctl(terminal->real, FIONREAD, &count) == 0 ? count : 0;
}

void terminal_open(Terminal *terminal, const int streams[STANDARD_STREAMS], TerminalPlan *plan)
{
    *terminal = (Terminal){.real = -1, .master = -1, .keys.source = -1, .screen.source = -1};
    unsigned chosen = 0;
    for (int i = 0; i < STANDARD_STREAMS; i++) {
        unsigned device = native_terminal_device(streams[i]);
        if (chosen == 0 && device != 0 && tcgetattr(streams[i], &plan->modes) == 0) {
            terminal->real = reopen(streams[i]);
            chosen = terminal->real >= 0 ? device : 0;
        }
        terminal->carries[i] = chosen != 0 && device == chosen;
    }
    if (terminal->real < 0) {
        return;
    }
    (void)ioctl(terminal->real, TIOCGWINSZ, &plan->size); /* an unknown size stays zero */
    if (terminal->carries[STDIN_FILENO] && terminal->carries[STDOUT_FILENO]) {
        terminal->typed_ahead = bytes_typed(terminal);
        terminal->wanted = terminal->typed_ahead == 0;
    }
    terminal->handed_over = terminal->wanted && in_foreground(terminal);
    plan->wanted = true;
    plan->foreground = terminal->handed_over;
}

static void follow_output_modes(Terminal *terminal, const struct termios *modes)
{
    terminal->screen.drop_returns = (modes->c_oflag & (OPOST | ONLCR)) == (OPOST | ONLCR);
}

void terminal_connect(Terminal *terminal, Arena *arena, int master, const RunHooks *hooks)
{
    terminal->master = master;
    terminal->keys = relay_new(arena, terminal->real, master);
    terminal->screen = relay_new(arena, master, terminal->real);
    terminal->screen.secrets = terminal->secrets;
    if (terminal->carries[STDOUT_FILENO] || terminal->carries[STDERR_FILENO]) {
        terminal->screen.hooks = hooks;
        terminal->screen.stream = terminal->carries[STDOUT_FILENO] ? STREAM_OUTPUT : STREAM_ERRORS;
    }
    struct termios modes;
    if (tcgetattr(terminal->real, &modes) == 0) {
        follow_output_modes(terminal, &modes);
    }
}

/* Lines typed ahead are passed on before raw mode, which would turn a Ctrl-D among them into NUL.
 */
static void relay_typed_lines(Terminal *terminal)
{
    struct pollfd typed = {.fd = terminal->real, .events = POLLIN};
    while ((terminal->saved.c_lflag & ICANON) != 0 && terminal->keys.source >= 0 &&
           !relay_is_backed_up(&terminal->keys) && poll(&typed, 1, 0) > 0 &&
           typed.revents == POLLIN) {
        if (!relay_advance(&terminal->keys)) {
            bool was_end_of_file = terminal->keys.source < 0;
            if (was_end_of_file && write(terminal->master, &terminal->saved.c_cc[VEOF], 1) == 1) {
                terminal->keys.source = terminal->real;
            }
            return;
        }
    }
}

bool terminal_take(Terminal *terminal)
{
    if (terminal->taken || terminal->master < 0 || !terminal->wanted || !in_foreground(terminal) ||
        tcgetattr(terminal->real, &terminal->saved) != 0) {
        return terminal->taken;
    }
    if (!terminal->handed_over) {
        /* Those copied at the start may have been the shell's line editor's. They stay on failure.
         */
        (void)tcsetattr(terminal->master, TCSANOW, &terminal->saved);
    }
    relay_typed_lines(terminal);
    struct termios raw = terminal->saved;
    cfmakeraw(&raw);
    raw.c_cflag = terminal->saved.c_cflag;
    if (!terminal->carries[STDOUT_FILENO]) {
        raw.c_oflag = terminal->saved.c_oflag; /* the rest of the pipeline writes here too */
    }
    terminal->taken = tcsetattr(terminal->real, TCSANOW, &raw) == 0;
    if (terminal->taken) {
        follow_output_modes(terminal, &raw);
        terminal_copy_size(terminal);
    }
    return terminal->taken;
}

void terminal_release(Terminal *terminal)
{
    if (terminal->taken) {
        /* It fails only when the terminal has gone. */
        (void)tcsetattr(terminal->real, TCSANOW, &terminal->saved);
        follow_output_modes(terminal, &terminal->saved);
    }
    terminal->taken = false;
    terminal->suspend_typed = false;
}

void terminal_notice_unread_input(Terminal *terminal)
{
    /* A pager leaves canonical mode, and the keys are its own even while it is busy. */
    struct termios modes;
    bool unread = terminal->carries[STDIN_FILENO] && in_foreground(terminal) &&
                  tcgetattr(terminal->real, &modes) == 0 && (modes.c_lflag & ICANON) != 0 &&
                  poll(&(struct pollfd){.fd = terminal->real, .events = POLLIN}, 1, 0) > 0;
    if (!unread || (terminal->typed_ahead > 0 && bytes_typed(terminal) == terminal->typed_ahead)) {
        terminal->unread_since = 0;
    } else if (terminal->unread_since == 0) {
        terminal->unread_since = clock_steady_ms();
    } else if (clock_steady_ms() - terminal->unread_since >= UNREAD_PATIENCE_MS) {
        terminal->wanted = true;
    }
}

void terminal_copy_size(const Terminal *terminal)
{
    struct winsize size;
    if (terminal->master >= 0 && ioctl(terminal->real, TIOCGWINSZ, &size) == 0) {
        (void)ioctl(terminal->master, TIOCSWINSZ, &size); /* the old size stays */
    }
}

struct pollfd terminal_keys_interest(const Terminal *terminal)
{
    return terminal->taken ? relay_interest(&terminal->keys) : (struct pollfd){.fd = -1};
}

void terminal_relay_keys(Terminal *terminal)
{
    if (!terminal->taken) {
        return;
    }
    if (!in_foreground(terminal)) {
        terminal->taken = false; /* stopped from outside, and the shell has set its own modes */
        return;
    }
    if (relay_advance(&terminal->keys)) {
        int suspend_key = terminal->saved.c_cc[VSUSP];
        terminal->suspend_typed =
            memchr(terminal->keys.buffer, suspend_key, terminal->keys.end) != NULL;
        terminal->interrupt_typed =
            memchr(terminal->keys.buffer, terminal->saved.c_cc[VINTR], terminal->keys.end) != NULL;
    }
}

void terminal_close(Terminal *terminal)
{
    terminal_release(terminal);
    fd_close(&terminal->master);
    fd_close(&terminal->real);
}
