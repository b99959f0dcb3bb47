#include "backends/process/network.h"

bool network_is_shared(const Capabilities *capabilities)
{
    return capset_has_kind(&capabilities->access, CAP_NET) ||
           capset_has_kind(&capabilities->access, CAP_LISTEN);
}

void network_gaps(Arena *arena, const Capabilities *capabilities, Strings *gaps)
{
    if (capabilities == NULL || network_is_shared(capabilities)) {
        strings_push(arena, gaps, "a network grant opens the whole network, localhost too");
    }
}
