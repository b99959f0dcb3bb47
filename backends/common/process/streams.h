/* The supervisor's side of the command's three streams. The command never holds a descriptor of the
 * requester's, except the input of an unconfined one.
 *
 *   streams_open -> fork -> streams_launched -> (streams_interests, streams_advance)...
 *     -> streams_end -> streams_flush -> streams_close */
#pragma once

#include "backends/common/process/input.h"
#include "backends/common/process/terminal.h"

enum { OUTPUT_PIPES = 2, STREAM_INTERESTS = OUTPUT_PIPES + 3 };

typedef struct {
    int read_end;
    int command_end;
    Relay relay;
} OutputPipe;

typedef struct {
    Input input;
    OutputPipe outputs[OUTPUT_PIPES];
    Terminal terminal;
} Streams;

/* Fills the launch's streams and terminal. Close them after a failure too. */
bool streams_open(Streams *streams, Arena *arena, const RunSpec *spec, const RunHooks *hooks,
                  Launch *launch, Error *error) MUST_CHECK;

/* Closes the ends that are now the command's. */
void streams_launched(Streams *streams);

void streams_interests(const Streams *streams, struct pollfd interests[STREAM_INTERESTS]);
void streams_advance(Streams *streams, const struct pollfd events[STREAM_INTERESTS]);

/* As relay_release_due(), for every output. Call it before each sleep. */
int64_t streams_release_due(Streams *streams);

/* The command has ended, so nothing is held back any longer as the possible start of a secret. */
void streams_end(Streams *streams);

/* Passes on the output that is ready now. Returns false, and what to wait for, while a reader is
 * not keeping up. */
bool streams_flush(Streams *streams, struct pollfd *waiting_for) MUST_CHECK;

/* The errno with which output was lost, or 0. A reader that left does not count. */
int streams_write_error(const Streams *streams);

void streams_close(Streams *streams);
