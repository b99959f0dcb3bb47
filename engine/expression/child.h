/* The process that evaluates one expression. Private to this folder.
 *
 * It answers in memory that it shares with its parent, so it needs no system call to do so and can
 * never block. Its one descriptor is a pipe that closes when it ends. */
#pragma once

#include "engine/base/error.h"

#include <sys/types.h>

enum {
    EXPRESSION_SECONDS = 1,
    EXPRESSION_MEMORY_MB = 32,
    EXPRESSION_RESULT_MB = 1,
    EXPRESSION_RESULT_BYTES = EXPRESSION_RESULT_MB * 1024 * 1024,
};

typedef enum {
    REPLY_UNFINISHED, /* how the timer leaves it */
    REPLY_VALUE,      /* the text is its JSON */
    REPLY_THROWN,     /* the text is a JSON string */
    REPLY_NO_MEMORY,
    REPLY_TOO_LARGE,
    REPLY_CRASHED,
    REPLY_UNCONFINED,
} ReplyKind;

typedef struct {
    ReplyKind kind;
    size_t length;
    char text[EXPRESSION_RESULT_BYTES]; /* printable ASCII */
} Reply;

/* confine.c. For a new child with every signal blocked. Starts the timer, and leaves it
 * no descriptor, and only the system calls for memory, clocks and exit. */
bool expression_confine(pid_t parent, Reply *reply) MUST_CHECK;

/* interpret.c. Takes the source as a JSON string, and the context as a JSON object. */
_Noreturn void expression_interpret(const char *source, const char *context, Reply *reply);
