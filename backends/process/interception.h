/* Chosen system calls of a command stop until the supervisor has seen them, by seccomp's user
 * notification. A process can have only one such listener, so every use shares this one. It informs
 * and is no boundary: the command can change what a call points at afterwards. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t thread; /* as the supervisor sees it */
    int number;   /* of the system call, on the native architecture */
    uint64_t arguments[6];
} InterceptedCall;

/* Returns 0 to let the call go on, or the errno that it fails with. */
typedef int (*CallObserver)(void *context, const InterceptedCall *call);

typedef struct {
    const int *numbers;
    size_t count;
    CallObserver observe;
    void *context;
} Interest;

/* Copies up to `size` bytes from the caller's memory, and returns how many it could. */
size_t interception_read(const InterceptedCall *call, uint64_t address, void *buffer, size_t size);
