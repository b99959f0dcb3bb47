#include "backends/common/process/init/process_tree.h"

#include <signal.h>

typedef struct {
    int number;
    int living;
} Broadcast;

static void signal_member(void *context, const Member *member)
{
    Broadcast *broadcast = context;
    broadcast->living += !member->zombie;
    /* It may have just gone. */
    (void)kill(member->pid, broadcast->number);
}

int process_tree_signal(ProcessTree *tree, int number)
{
    Broadcast broadcast = {.number = number};
    process_tree_forget(tree);
    process_tree_scan(tree, signal_member, &broadcast);
    return broadcast.living;
}
