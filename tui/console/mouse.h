/* What the mouse does. It only ever moves: through tabs, through lists by the view's own keys for
 * up and down, and through panes. */
#pragma once

#include "tui/console/console.h"

bool mouse_made(KeyPress key);

/* Keeps the frame's spots, which the next click is aimed at. */
void mouse_remember(Console *console, const Canvas *canvas);

void mouse_press(Console *console, Input input);
