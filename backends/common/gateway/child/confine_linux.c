#include "backends/common/gateway/child/confine.h"

#include "backends/common/process/init/privileges.h"
#include "engine/base/platform.h"

#include <unistd.h>

bool child_confine(ChildConfinement confinement)
{
    const Filter filter = confinement == CONFINE_RELAY ? FILTER_RELAY : FILTER_LOOKUP;
    SetupFailure failure; /* errno says enough */
    closefrom(STDERR_FILENO + 1);
    return platform_hide_memory() && privileges_drop(&failure) &&
           privileges_filter(FILTER_BIT(filter), &failure);
}
