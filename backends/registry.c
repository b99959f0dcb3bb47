#include "backends/registry.h"

#include "backends/landlock/backend.h"
#include "backends/linux/backend.h"
#include "backends/local/backend.h"

static const Backend *const BACKENDS[] = {&LINUX_BACKEND, &LANDLOCK_BACKEND, &LOCAL_BACKEND};

const Registry BUILT_IN_BACKENDS = {BACKENDS, COUNT_OF(BACKENDS)};
