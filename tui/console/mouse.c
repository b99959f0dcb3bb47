#include "tui/console/mouse.h"

#include <stdlib.h>

enum { WHEEL_LINES = 3 };

bool mouse_made(KeyPress key)
{
    return key.code == PRESS_CLICK || key.code == PRESS_WHEEL_UP || key.code == PRESS_WHEEL_DOWN;
}

void mouse_remember(Console *console, const Canvas *canvas)
{
    console->spots.count = 0;
    for (size_t i = 0; i < canvas->spots.count; i++) {
        VECTOR_PUSH(console->arena, &console->spots, canvas->spots.items[i]);
    }
    console->spots_current = true;
    console->wheel.lines = 0;
}

static const Spot *spot_under(const Console *console, SpotKind kind, Input input)
{
    for (size_t i = 0; i < console->spots.count; i++) {
        const Spot *spot = &console->spots.items[i];
        if (spot->kind == kind && rect_holds(spot->area, input.x, input.y)) {
            return spot;
        }
    }
    return NULL;
}

/* With nothing selected, the first step down reaches row 0. */
static int steps_to(const Console *console, const Spot *row)
{
    for (size_t i = 0; i < console->spots.count; i++) {
        const Spot *spot = &console->spots.items[i];
        if (spot->selected && spot->area.x == row->area.x) {
            return row->number - spot->number;
        }
    }
    return row->number + 1;
}

static void move_selection(Console *console, int steps)
{
    const View *view = console_view(console);
    if (view->holds_selection && view->holds_selection(console_state(console))) {
        return;
    }
    const KeyBinding *binding = console_binding_for(console, steps < 0 ? PRESS_UP : PRESS_DOWN);
    if (!binding || binding->kind != BINDING_MOVES) {
        return;
    }
    for (int i = 0; i < abs(steps) && !console_obstacle(console, binding); i++) {
        binding->act(console, console_state(console), binding->argument);
        console_disarm(console);
        console->spots_current = false;
    }
}

static void click(Console *console, Input input)
{
    const Spot *tab = spot_under(console, SPOT_TAB, input);
    const Spot *row = spot_under(console, SPOT_ROW, input);
    if (tab) {
        console_show_view(console, (size_t)tab->number);
    } else if (row && console->spots_current) {
        move_selection(console, steps_to(console, row));
    }
}

void mouse_press(Console *console, Input input)
{
    const bool clicked = input.key.code == PRESS_CLICK;
    const int direction = input.key.code == PRESS_WHEEL_UP ? -1 : 1;
    if (input.key.origin == ORIGIN_PASTED || console->task.run) {
        return;
    }
    if (!clicked && spot_under(console, SPOT_PANE, input)) {
        console->wheel = (Wheel){input.x, input.y, console->wheel.lines + direction * WHEEL_LINES};
        return;
    }
    if (console->prompt_arena) {
        return; /* a question keeps its subject on screen */
    }
    if (clicked) {
        click(console, input);
    } else if (!console->helping) {
        move_selection(console, direction);
    }
}
