/* The requester's terminal, and its link to the command's private one.
 *
 *   terminal_open -> terminal_connect -> (terminal_take, terminal_release)... -> terminal_close
 *
 * Taking it means putting it in raw mode and relaying its keys. That happens at once for a
 * foreground command whose input and output are both the terminal, if nothing was typed ahead.
 * Otherwise the keys may be meant for someone else, as in `... | less`, so the command starts in
 * the background of its private terminal, where the kernel stops it when it first needs one. */
#pragma once

#include "backends/common/process/init/launch.h"
#include "backends/common/process/relay.h"

typedef struct {
    int real; /* -1 when no stream is a terminal */
    int master;
    bool carries[STANDARD_STREAMS];
    bool wanted;      /* take it whenever this process is in the foreground */
    bool taken;       /* it is in raw mode, and `saved` has the modes to go back to */
    bool handed_over; /* the command has been put in its private terminal's foreground */
    bool suspend_typed;
    int typed_ahead; /* bytes that were waiting at the start, perhaps for the shell */
    int64_t unread_since;
    struct termios saved;
    Relay keys;
    Relay screen;
    OutputSecrets *secrets; /* to mask on the screen, or NULL */
    bool interrupt_typed;   /* the last keys relayed held Ctrl-C */
} Terminal;

/* Finds the terminal among the streams, if there is one, and plans a private one like it. */
void terminal_open(Terminal *terminal, const int streams[STANDARD_STREAMS], TerminalPlan *plan);

/* Takes over `master`. */
void terminal_connect(Terminal *terminal, Arena *arena, int master, const RunHooks *hooks);

/* Takes it if it is wanted and this process is in the foreground. Returns whether it is taken. */
bool terminal_take(Terminal *terminal);

/* Restores its modes. */
void terminal_release(Terminal *terminal);

/* Call now and then while it is not taken. It becomes wanted when typed lines lie unread, which is
 * the only sign of a command that polls its input before it reads. */
void terminal_notice_unread_input(Terminal *terminal);

void terminal_copy_size(const Terminal *terminal);

/* What the keyboard side waits for; call terminal_relay_keys when that happens. */
struct pollfd terminal_keys_interest(const Terminal *terminal);
void terminal_relay_keys(Terminal *terminal);

void terminal_close(Terminal *terminal);
