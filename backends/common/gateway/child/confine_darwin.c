#include "backends/common/gateway/child/confine.h"

#include "engine/base/platform.h"

/* From <sandbox.h>, which only Apple's own SDK has. */
int sandbox_init(const char *profile, uint64_t flags, char **error_path);

/* A look-up needs nothing more by now: the system's daemon has asked the name servers. */
bool child_confine(ChildConfinement confinement)
{
    char *error_path = NULL;
    const char *profile = confinement == CONFINE_RELAY
                              ? "(version 1)(deny default)(allow network-inbound (local ip))"
                              : "(version 1)(deny default)";
    errno = EPERM;
    return platform_hide_memory() && sandbox_init(profile, 0, &error_path) == 0;
}
