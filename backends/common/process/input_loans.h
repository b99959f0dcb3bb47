/* Lending the front of a pipe or a socket. Private to input.c. */
#pragma once

#include "backends/common/process/input.h"

#include <sys/types.h>

enum { LARGEST_LOAN = 64 * 1024 };

typedef struct {
    ssize_t (*lend)(const Input *input); /* as write: 0 at the end of the input */
    bool (*settle)(Input *input);
} StreamLoans;

/* NULL where the system cannot: a stream is then read like a device, and nothing is given back. */
extern const StreamLoans *const STREAM_LOANS;
