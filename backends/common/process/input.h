/* Feeds a confined command its input through a pipe of its own. Given the requester's descriptor,
 * it could reopen that through /proc/self/fd and write to it, or change its mode.
 *
 * Bytes are only lent: they are taken from the source once the command has read them, so what it
 * leaves is still there for the next reader. */
#pragma once

#include "engine/base/error.h"

#include <poll.h>
#include <stddef.h>

typedef enum { INPUT_FILE, INPUT_PIPE, INPUT_SOCKET, INPUT_DEVICE } InputKind;

typedef struct {
    InputKind kind;
    int source;      /* borrowed */
    int feed;        /* the pipe's write end; -1 at the end of the input */
    int command_end; /* its read end; -1 when there is no input to give */
    int null;
    size_t lent;     /* put in the pipe, and not yet taken from the source */
    size_t appetite; /* how much of a stream the command is likely to read at once */
    bool wants_room;
} Input;

#define INPUT_NONE ((Input){.source = -1, .feed = -1, .command_end = -1, .null = -1})

/* Fails with errno set. */
bool input_open(Input *input, int source) MUST_CHECK;

/* What it waits for; call input_advance when that happens. */
struct pollfd input_interest(const Input *input);
void input_advance(Input *input);

/* Takes from the source what the command read, and closes the pipe. */
void input_close(Input *input);
