/* The helper's verbs, which backends/e2b/job.h describes. */
#pragma once

#include "backends/e2b/helper/service.h"
#include "backends/e2b/slot.h"
#include "engine/formats/json.h"

typedef struct {
    Arena *arena;
    Service service;
    const char *slot;
    const char *directory;
    json_t *job;
    Sandbox sandbox;
    Strings notes;
    Strings secrets; /* never to be shown */
    int status;      /* for the helper to exit with */
    int signal;      /* or to die of, unless it is 0 */
} Task;

typedef bool Verb(Task *task, Error *error);

Verb task_open;
Verb task_run;
Verb task_fetch;
Verb task_close;
Verb task_destroy;
Verb task_abandon;
Verb task_rescue;
