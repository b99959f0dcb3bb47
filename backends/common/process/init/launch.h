/* All that the init process and the command need, prepared before the fork so that they never
 * allocate.
 */
#pragma once

#include "backends/common/process/supervisor.h"

#include <sys/ioctl.h>
#include <termios.h>

/* In place of a descriptor. Both are opened inside the sandbox. */
enum { STREAM_FROM_TERMINAL = -2, STREAM_FROM_NULL = -3 };
enum { STANDARD_STREAMS = 3 };

typedef struct {
    bool wanted;
    bool foreground; /* the command has it from the start */
    struct termios modes;
    struct winsize size;
} TerminalPlan;

typedef struct {
    const Confinement *confinement;
    const Capabilities *limits;
    const char *directory; /* NULL when Confinement.enter changes to it */
    Strings programs;      /* where argv[0] may be, in order */
    char **argv;           /* argv[-1] exists, to run a script that has no #! line */
    char **environment;
    int streams[STANDARD_STREAMS];
    TerminalPlan terminal;
    int channel; /* the init process's end */
} Launch;
