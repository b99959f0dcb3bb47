/* What `doctor` and `backend list` say of a backend. */
#pragma once

#include "engine/sandbox/backend.h"

typedef struct {
    const Backend *backend;
    const char *unavailable; /* why, or NULL */
    const char *advice;      /* how to make it available, or NULL */
    Strings declares;        /* what it enforces where it is available */
    Strings gaps;
} BackendReport;

/* Tries the backend. */
BackendReport backend_examine(Arena *arena, const Places *places, const Backend *backend);

json_t *backend_report_to_json(Arena *arena, const BackendReport *report);
void backend_report_print(Arena *arena, const BackendReport *report, bool in_use);
