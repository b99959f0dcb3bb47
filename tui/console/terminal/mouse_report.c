#include "tui/console/terminal/mouse_report.h"

enum {
    BYTE_OFFSET = 32,
    DECIMAL = 10,
    LARGEST_NUMBER = 99999,
    MODIFIERS = 4 | 8 | 16,
    LEFT_BUTTON = 0,
    WHEEL_UP = 64,
    WHEEL_DOWN = 65,
};

static void finish(MouseReport *report, bool pressed, Input *input)
{
    const int button = report->numbers[0] & ~MODIFIERS;
    report->form = REPORT_NONE;
    if (!pressed || (button != LEFT_BUTTON && button != WHEEL_UP && button != WHEEL_DOWN)) {
        return;
    }
    const uint32_t turn = button == WHEEL_UP ? PRESS_WHEEL_UP : PRESS_WHEEL_DOWN;
    *input = (Input){.key.code = button == LEFT_BUTTON ? PRESS_CLICK : turn,
                     .x = report->numbers[1] - 1,
                     .y = report->numbers[2] - 1};
}

void mouse_report_add(MouseReport *report, int byte, Input *input)
{
    int *number = &report->numbers[report->filled];
    const bool last = report->filled == REPORT_NUMBERS - 1;
    if (report->form == REPORT_BYTES) {
        *number = byte - BYTE_OFFSET;
        report->filled += !last;
        if (last) {
            finish(report, true, input);
        }
    } else if (byte >= '0' && byte <= '9') {
        *number = *number > LARGEST_NUMBER ? *number : *number * DECIMAL + (byte - '0');
    } else if (byte == ';') {
        report->filled += !last;
    } else {
        finish(report, last && byte == 'M', input);
    }
}
