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

int census_signal(Census *census, int number)
{
    Broadcast broadcast = {.number = number};
    census_forget(census);
    census_take(census, signal_member, &broadcast);
    return broadcast.living;
}
