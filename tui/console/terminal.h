/* The only code that talks to ncurses. There is one terminal, on stdin and stdout:
 *
 *   terminal_open -> { terminal_paint | terminal_read | terminal_reset } ... -> terminal_close */
#pragma once

#include "tui/console/canvas.h"
#include "tui/console/key.h"

enum { KEY_BATCH = 256 };

typedef struct Terminal Terminal;

/* Fails, saying why, unless stdin and stdout are a terminal. Changes nothing. */
bool terminal_check(Error *error) MUST_CHECK;

/* Takes over the screen. Install signal handlers first, or ncurses installs its own. */
Terminal *terminal_open(Arena *arena, const Strings *environment, Error *error) MUST_CHECK;
void terminal_close(Terminal *terminal);

/* Puts the terminal back as it was, from a signal handler. */
void terminal_rescue(void);

/* Gives the screen back, until terminal_reset(). */
void terminal_release(Terminal *terminal);

/* Takes the screen at its present size, and repaints in full next time. */
void terminal_reset(Terminal *terminal);

bool terminal_is_ascii(const Terminal *terminal);
Rect terminal_area(const Terminal *terminal);
void terminal_paint(Terminal *terminal, const Canvas *canvas);

/* Shows the count in the window's title, and rings the bell if asked. */
void terminal_announce(Terminal *terminal, size_t waiting, bool ring);

/* Reads the keys that have come, and where from. False when the terminal has hung up. */
bool terminal_read(Terminal *terminal, Key keys[KEY_BATCH], size_t *count) MUST_CHECK;
