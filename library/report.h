/* A record in its public form. */
#pragma once

#include "engine/include/bailiff.h"
#include "engine/store/record.h"

/* A copy in `arena`, which bailiff_report_free() frees whole. A record with no id has no outcome.
 */
BailiffReport *report_new(Arena *arena, const Record *record) NEVER_NULL;
