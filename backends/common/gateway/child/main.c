#include "backends/common/gateway/child/main.h"

#include "backends/common/gateway/child/relay_loop.h"
#include "backends/common/gateway/child/resolver.h"
#include "backends/common/gateway/protocol.h"
#include "engine/base/platform.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

void gateway_child_main(const char *name)
{
    const bool is_relay = str_equal(name, RELAY_PROCESS);
    if (!is_relay && !str_equal(name, LOOKUP_PROCESS)) {
        return;
    }
    closefrom(STDERR_FILENO + 1);
    platform_name_process(name);
    /* If the supervisor died before the tie was made, the channel has hung up. */
    struct pollfd channel = {.fd = STDIN_FILENO};
    Arena *arena = arena_new();
    Error unheard; /* the supervisor sees only that the channel closes */
    _exit(!(arena != NULL && platform_tie_to_parent(SIGKILL, NULL) && poll(&channel, 1, 0) == 0 &&
            arena_guard(arena, is_relay ? relay_loop_run : resolver_run, NULL, &unheard)));
}
