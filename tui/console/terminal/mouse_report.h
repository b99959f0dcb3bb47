/* Reads what follows the start of a terminal's mouse report, a byte at a time, so that a report
 * that arrives in pieces is still not taken for keys. */
#pragma once

#include "tui/console/terminal/key.h"

#include <stdbool.h>

typedef enum {
    REPORT_NONE,
    REPORT_DECIMAL, /* ESC [ < button ; column ; row, then M for a press or m for a release */
    REPORT_BYTES,   /* ESC [ M, then a byte for each of those numbers */
} ReportForm;

enum { REPORT_NUMBERS = 3 };

/* Start one with its form, and the rest zeroed. The form is REPORT_NONE again at its end. */
typedef struct {
    ReportForm form;
    int numbers[REPORT_NUMBERS];
    int filled;
} MouseReport;

/* Fills in `input` only when the byte completes a left click or a turn of the wheel. */
void mouse_report_add(MouseReport *report, int byte, Input *input);
