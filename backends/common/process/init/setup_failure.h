/* How code between fork and exec reports a failure, without allocating or formatting. */
#pragma once

#include <errno.h>
#include <stdbool.h>

/* The strings must have existed before the fork, so that the parent can read them too. */
typedef struct {
    const char *step;   /* "mount" */
    const char *object; /* a path, or NULL */
    int number;         /* errno */
} SetupFailure;

/* Records the current errno, and returns false. */
static inline bool setup_failed(SetupFailure *failure, const char *step, const char *object)
{
    *failure = (SetupFailure){step, object, errno};
    return false;
}
