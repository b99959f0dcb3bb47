#include "backends/registry.h"

const Registry BUILT_IN_BACKENDS = {NULL, 0};
