#include "engine/config/runtime_name.h"

#include <strings.h>

const char *const RUNTIME_NAMES[] = {"bash", "sh", "python3", "node", NULL};

bool runtime_find(const char *name, Runtime *runtime)
{
    name = strcasecmp(name, "python") == 0 ? RUNTIME_NAMES[RUNTIME_PYTHON] : name;
    for (size_t i = 0; RUNTIME_NAMES[i]; i++) {
        if (strcasecmp(name, RUNTIME_NAMES[i]) == 0) {
            *runtime = (Runtime)i;
            return true;
        }
    }
    return false;
}
