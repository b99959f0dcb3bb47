/* Messages between the supervisor and the init process, over a socket pair that the command never
 * holds. Those that take no Error are async-signal-safe. */
#pragma once

#include "backends/common/process/init/setup_failure.h"
#include "engine/base/error.h"

#include <stdint.h>
#include <sys/types.h>

typedef enum {
    ORDER_START,      /* the run is recorded: exec the command */
    ORDER_SIGNAL,     /* value: a signal for the command's process group */
    ORDER_SIGNAL_ALL, /* value: a signal for every process of the run */
    ORDER_FOREGROUND, /* give the command the private terminal */
    ORDER_KILL,       /* end the run now */
    ORDER_CLOSE,      /* carries a descriptor that is slow to close, after REPORT_ENDED */

    REPORT_USABLE,
    REPORT_SETUP_FAILED,     /* with `failure` */
    REPORT_TERMINAL,         /* carries the private terminal's master side */
    REPORT_NETWORK,          /* carries the command's network namespace */
    REPORT_MOUNTS,           /* carries its mount namespace, which is complete */
    REPORT_INTERCEPTING,     /* carries the listener for its system calls */
    REPORT_NOT_INTERCEPTING, /* carries a pipe: the command waits until that is closed */
    REPORT_EXEC_FAILED,      /* value: errno */
    REPORT_STARTED, /* the command on a terminal has its program, and so can be sent keys */
    REPORT_STOPPED, /* value: the signal that stopped the command */
    REPORT_OVER_MEMORY,
    REPORT_OVER_PROCESSES,
    REPORT_ENDED, /* value: the command's wait status; with `leftovers`. The last message */
} MessageKind;

enum { PROCESS_NAME_SIZE = 16, LEFTOVER_NAMES = 4 };

/* The processes that outlived the command. */
typedef struct {
    int count;
    char names[LEFTOVER_NAMES][PROCESS_NAME_SIZE]; /* of the first few */
    bool survived;                                 /* some could not be killed */
} Leftovers;

enum { FAILURE_STEP_SIZE = 96, FAILURE_OBJECT_SIZE = 512 };

typedef struct {
    MessageKind kind;
    int value;
    Leftovers leftovers;
    struct {
        char step[FAILURE_STEP_SIZE];
        char object[FAILURE_OBJECT_SIZE];
    } failure; /* `value` is its errno */
} Message;

bool channel_open(int ends[2]) MUST_CHECK;

/* Sending cannot usefully fail: if the other side has gone, the next receive says so. `descriptor`
 * is -1, or travels with the message. */
void channel_send(int channel, const Message *message, int descriptor);
void channel_say(int channel, MessageKind kind, int value);
void channel_send_failure(int channel, const SetupFailure *failure);

/* Waits for a message. False when the other side has gone. `descriptor` may be NULL; otherwise it
 * gets the one that came along, which the caller then owns, or -1. */
bool channel_receive(int channel, Message *message, int *descriptor) MUST_CHECK;

/* The same for a channel with other messages. They set errno, and the second returns as recv. */
bool channel_send_bytes(int channel, const void *bytes, size_t size, int descriptor);
ssize_t channel_receive_bytes(int channel, void *bytes, size_t size, int *descriptor);

/* Words a REPORT_SETUP_FAILED, and returns false. */
bool channel_describe_failure(const Message *message, Error *error);

typedef enum { USABILITY_CONFIRMED, USABILITY_REFUTED, USABILITY_UNKNOWN } Usability;

/* Waits for the first report. Unless it is REPORT_USABLE, `why` says what happened. */
Usability channel_await_usable(int channel, Error *why) MUST_CHECK;
