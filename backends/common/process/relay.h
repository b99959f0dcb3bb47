/* Copies bytes from one descriptor to another through a fixed buffer, and never blocks on either.
 * It borrows both. */
#pragma once

#include "engine/sandbox/backend.h"

#include <poll.h>

/* The sink's open file may be shared with other processes, so its flags are never changed. */
typedef enum {
    WRITE_PLAINLY,      /* it cannot block */
    WRITE_WITHOUT_WAIT, /* native_write_now */
    WRITE_WHEN_READY,   /* a little after each poll */
} WriteStyle;

typedef struct {
    int source; /* -1 once it has ended, or the sink has failed */
    int sink;   /* -1 discards */
    WriteStyle style;
    int sink_error;        /* errno */
    const RunHooks *hooks; /* NULL, or told of all that is read */
    Stream stream;
    bool drop_returns;      /* write "\r\n" as "\n", for a terminal that will put them back */
    OutputSecrets *secrets; /* to mask, or NULL */
    StreamMask *mask;       /* made at the first bytes */
    int64_t release_at;     /* when what the mask holds back has waited long enough, or 0 */
    bool is_ending;         /* the source's next pause is its end */
    char *buffer;
    char *outgoing; /* the buffer, or the mask's */
    size_t start;
    size_t end;
} Relay;

Relay relay_new(Arena *arena, int source, int sink);

/* What it waits for. The descriptor is -1 when it has finished. */
struct pollfd relay_interest(const Relay *relay);

/* Reads if the buffer is empty, then writes what it can. False when there was nothing. */
bool relay_advance(Relay *relay);

/* Passes on what the mask has held back for long enough. Returns the milliseconds until it must be
 * called again, or -1. */
int64_t relay_release_due(Relay *relay);

/* True while bytes wait for the sink. */
bool relay_is_backed_up(const Relay *relay);
