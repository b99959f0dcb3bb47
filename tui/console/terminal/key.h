/* A key or a use of the mouse, as the terminal reports it. */
#pragma once

#include <stdint.h>

/* A key's code is its character, or one of these. */
enum {
    PRESS_NOTHING = 0,
    PRESS_ENTER = '\n',
    PRESS_REDRAW = 0x0c, /* Ctrl-L */
    PRESS_CLEAR = 0x15,  /* Ctrl-U */
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000, /* beyond Unicode */
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_OTHER,
};

typedef enum {
    ORIGIN_TYPED,
    ORIGIN_BURST,  /* it came with others, faster than anyone types */
    ORIGIN_PASTED, /* the terminal said so */
} KeyOrigin;

typedef struct {
    uint32_t code;
    KeyOrigin origin;
} KeyPress;

/* A key, and the cell under the mouse if it is a click or the wheel. */
typedef struct {
    KeyPress key;
    int x;
    int y;
} Input;
