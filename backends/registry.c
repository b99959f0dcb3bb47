#include "backends/registry.h"

#include "backends/bubblewrap/backend.h"
#include "backends/docker/backend.h"
#include "backends/e2b/backend.h"
#include "backends/landlock/backend.h"
#include "backends/linux/backend.h"
#include "backends/local/backend.h"
#include "backends/openshell/backend.h"
#include "backends/seatbelt/backend.h"
#include "backends/windows/backend.h"
#include "backends/wsl/backend.h"

/* clang-format off */
static const Backend *const BACKENDS[] = {
    /* `auto` tries these, in this order. */
    &LINUX_BACKEND,
    &BUBBLEWRAP_BACKEND,
    &SEATBELT_BACKEND,
    &LANDLOCK_BACKEND,
    /* These run only when they are named. */
    &DOCKER_BACKEND,
    &WSL_BACKEND,
    &WINDOWS_BACKEND,
    &OPENSHELL_BACKEND,
    &E2B_BACKEND,
    &LOCAL_BACKEND,
};
/* clang-format on */

const Registry BUILT_IN_BACKENDS = {BACKENDS, COUNT_OF(BACKENDS)};
