/* The request of backends/windows/protocol.h, decoded. A missing text is empty. */
#pragma once

#include "backends/windows/helper/base.h"

typedef struct {
    const wchar_t *action;
    const wchar_t *run;
    const wchar_t *program;
    const wchar_t *command_line;
    const wchar_t *directory;
    Words variables;
    bool usual_variables;
    Words writable;
    Words protected;
    ULONGLONG memory_mb;
    ULONGLONG processes;
    ULONGLONG deadline_ms;
} Request;

bool request_read(Request *request);
