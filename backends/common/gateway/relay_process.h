/* The supervisor's hold on the relay process, which it does not trust. Nothing here blocks, but for
 * a bounded wait while the process starts. */
#pragma once

#include "backends/common/gateway/protocol.h"
#include "backends/common/gateway/spawn.h"

#define RELAY_MISBEHAVED "the relay process sent a message that makes no sense"

typedef struct {
    RelayMessage message;
    int fd;
} QueuedMessage;

typedef struct {
    Arena *arena;
    const Host *host;
    Spawned child;
    VECTOR(QueuedMessage) queue;
    bool over;     /* it has finished or failed, and no other is started */
    Error trouble; /* the note that says how it failed, or empty */
} RelayProcess;

/* Starts the process if this is its first use. Takes `fd`, unless that is -1. False once it is
 * over. */
bool relay_process_send(RelayProcess *relay, RelayMessage message, int fd);

/* Sends what is queued, as far as the channel has room. */
void relay_process_flush(RelayProcess *relay);

/* The next message, which is valid. False if there is none. */
bool relay_process_receive(RelayProcess *relay, RelayMessage *report) MUST_CHECK;

/* Kills it, which resets every connection that it holds. `why` is NULL unless it has failed. */
void relay_process_stop(RelayProcess *relay, const char *why);
