/* The views, in the order of their tabs and number keys. */
#include "tui/console/console.h"

extern const View PENDING_VIEW;
extern const View TOOLS_VIEW;
extern const View GRANTS_VIEW;
extern const View HISTORY_VIEW;

const View *const VIEWS[] = {
    &PENDING_VIEW,
    &TOOLS_VIEW,
    &GRANTS_VIEW,
    &HISTORY_VIEW,
};

const size_t VIEW_COUNT = COUNT_OF(VIEWS);
