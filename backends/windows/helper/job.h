/* A low-integrity process tree in a Job Object. Only the helper holds the job, so the tree ends
 * when the helper does, however that happens. */
#pragma once

#include "backends/windows/helper/request.h"

typedef struct {
    HANDLE object;
    HANDLE token;
} Job;

bool job_create(Job *job, const Request *request);

/* Runs the program to its end, empties the job, and returns a status from 0 to 255. */
int job_run(const Job *job, const Request *request, const wchar_t *program);
