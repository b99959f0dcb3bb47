/* Chosen system calls of a command stop until the supervisor has seen them, by seccomp's user
 * notification. A process can have only one such listener, so every use shares this one. It informs
 * and is no boundary: the command can change what a call points at afterwards. */
#pragma once

#include "backends/common/gateway/gateway.h"
#include "backends/common/process/init/setup_failure.h"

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
    /* Optional. Called before the command starts if no call will be seen: the kernel cannot notify,
     * or a supervisor around Bailiff has the one listener. */
    void (*missed)(void *context);
} Interest;

typedef struct Interception Interception;

/* Lives in the arena. The backend adds its interests, and puts it in Confinement.interception. */
Interception *interception_new(Arena *arena, Gateway *gateway);

/* Borrows `numbers`. A call goes to each interest that lists it, until one fails it. Of a 32-bit
 * program, only bind, connect and listen are seen. */
void interception_add(Interception *interception, Interest interest);

/* In the command's process, last before exec. It reports on `channel`. Async-signal-safe. */
bool interception_install(const Interception *interception, int channel, SetupFailure *failure)
    MUST_CHECK;

/* In the supervisor. Each takes the descriptor of its report: REPORT_INTERCEPTING, and
 * REPORT_NOT_INTERCEPTING. */
void interception_attach(Interception *interception, int listener);
void interception_miss(Interception *interception, int release);

/* Copies up to `size` bytes from the caller's memory, and returns how many it could. */
size_t interception_read(const InterceptedCall *call, uint64_t address, void *buffer, size_t size);
