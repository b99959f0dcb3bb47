#include "backends/common/process/input_loans.h"

/* macOS cannot look into a pipe without emptying it, nor size one. */
const StreamLoans *const STREAM_LOANS = NULL;
