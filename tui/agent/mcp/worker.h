/* A child process of the server. It sees none of the server's streams but stderr, and gets a
 * SIGTERM when the server dies, which ends its command or withdraws its request. */
#pragma once

#include "engine/base/arena.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;
    int reports; /* readable; at its end when the worker has finished. -1 when there is none */
} McpWorker;

/* Runs in the child, which exits afterwards. */
typedef void (*McpWork)(Arena *arena, void *context, int reports);

/* No store may be open: a SQLite connection does not survive a fork. */
bool mcp_worker_start(McpWorker *worker, McpWork work, void *context, Error *error) MUST_CHECK;

/* Asks it to stop, or with `by_force` kills it. */
void mcp_worker_stop(const McpWorker *worker, bool by_force);

/* Waits for it to exit, and releases it. */
void mcp_worker_reap(McpWorker *worker);
