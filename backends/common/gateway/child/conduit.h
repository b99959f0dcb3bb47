/* Moves bytes from socket to socket without copying them, where the system can: on Linux, by
 * splicing through a pipe. The functions return what read and write would. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    bool open;
    bool taken;
    int ends[2];
    size_t held; /* bytes that came in and have not gone out */
} Conduit;

/* False where there is none to be had. */
bool conduit_open(Conduit *conduit);
void conduit_close(Conduit *conduit);

ssize_t conduit_fill(Conduit *conduit, int from);
ssize_t conduit_empty(Conduit *conduit, int to);
