/* Reading, writing and listing files for a requester, under the path rules. */
#pragma once

#include "engine/pipeline/engine.h"
#include "engine/pipeline/request.h"
#include "engine/sandbox/direct.h"

typedef enum { FILE_READ, FILE_WRITE, FILE_LIST } FileOperation;

typedef struct {
    FileOperation operation;
    const char *path;      /* as typed */
    Text content;          /* what to write, or what was read */
    bool oversized;        /* there was more to write than max_file_size, and `content` is cut */
    DirectEntries entries; /* what was listed */
} FileAccess;

/* Makes `request` stand for the access, which it borrows, and which pipeline_run() then fills. What
 * the rules refuse is no failure here: the pipeline denies and records it. */
bool file_access_prepare(Engine *engine, Arena *arena, FileAccess *access, Request *request,
                         Error *error) MUST_CHECK;
