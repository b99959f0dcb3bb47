/* Finds the descendants of a process and measures them. Async-signal-safe.
 *
 * On Linux it reads /proc, and remembers which processes are strangers, so a busy machine costs one
 * directory listing a pass. On macOS, where orphans lose their ancestry, it also counts the session
 * that the ancestor leads, and remembers the descendants. */
#pragma once

#include "backends/common/process/init/channel.h"

#include <sys/types.h>

typedef struct {
    int proc; /* the directory, on Linux */
    pid_t ancestor;
    uint32_t pass;
    uint32_t *marks; /* by process id; mapped, so only the touched pages exist */
} ProcessTree;

typedef struct {
    pid_t pid;
    pid_t parent;
    bool zombie;
    pid_t thread;        /* `pid`, or another thread if the first has ended */
    int64_t resident_kb; /* counts shared pages in full */
    char name[PROCESS_NAME_SIZE];
} Member;

typedef void (*ProcessVisitor)(void *context, const Member *member);

/* Fails with errno set. */
bool process_tree_open(ProcessTree *tree, pid_t ancestor) MUST_CHECK;
void process_tree_close(ProcessTree *tree);

/* Visits each descendant once. */
void process_tree_scan(ProcessTree *tree, ProcessVisitor visit, void *context);

/* Makes the next pass look at every process afresh. */
void process_tree_forget(ProcessTree *tree);

/* Whether descendants live that the ancestor cannot wait for, as orphans do on macOS. */
bool process_tree_has_strays(ProcessTree *tree);

/* Signals each descendant, and returns how many living ones it found. */
int process_tree_signal(ProcessTree *tree, int number);

typedef struct {
    int64_t private_kb; /* anonymous memory, resident or swapped */
    int64_t shared_kb;  /* mapped shared memory */
} Footprint;

/* A process's fair share of the pages that it maps, leaving out the page cache. Slow. */
Footprint process_tree_footprint(const ProcessTree *tree, const Member *member);
