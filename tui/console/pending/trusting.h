/* Trusting the workspace of the request on screen. The frame's subject is its id, or that negated.
 */
#pragma once

#include "engine/store/record.h"
#include "tui/console/console.h"

/* Asks for a confirmation, or says on the status line why it cannot be trusted. */
void trusting_ask(Console *console, const Record *record);

/* While that question is open, its view draws what trust means in place of the request. */
bool trusting_is_asked(const Console *console, const Record *record);
void trusting_draw(Canvas *canvas, Rect box, const Record *record);
