/* The only code that talks to ncurses. There is one terminal, on stdin and stdout:
 *
 *   screen_open -> { screen_paint | screen_read | screen_reset } ... -> screen_close */
#pragma once

#include "tui/console/terminal/canvas.h"
#include "tui/console/terminal/key.h"

enum { KEY_BATCH = 256 };

typedef struct Screen Screen;

/* Fails, saying why, unless stdin and stdout are a terminal. Changes nothing. */
bool screen_check(Error *error) MUST_CHECK;

/* Takes over the screen. Install signal handlers first, or ncurses installs its own. */
Screen *screen_open(Arena *arena, const Strings *environment, Error *error) MUST_CHECK;
void screen_close(Screen *screen);

/* Puts the terminal back as it was, from a signal handler. */
void screen_rescue(void);

/* Gives the screen back, until screen_reset(). */
void screen_release(Screen *screen);

/* Takes the screen at its present size, and repaints in full next time. */
void screen_reset(Screen *screen);

bool screen_is_ascii(const Screen *screen);
Rect screen_area(const Screen *screen);
void screen_paint(Screen *screen, const Canvas *canvas);

/* Shows the count in the window's title, and rings the bell if asked. */
void screen_announce(Screen *screen, size_t waiting, bool ring);

/* Reads the keys that have come, and where from. False when the terminal has hung up. */
bool screen_read(Screen *screen, Input inputs[KEY_BATCH], size_t *count) MUST_CHECK;
