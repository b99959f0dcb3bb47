#include "engine/caps/mode.h"

#include "engine/base/clock.h"
#include "engine/base/quantity.h"
#include "engine/formats/bundle.h"

#include <unistd.h>

enum { MEMORY_MB_WHEN_UNKNOWN = 2048 };

const char *const MODE_NAMES[] = {"read-only", "workspace-write", "danger-full-access", NULL};

static int64_t half_of_memory_mb(void)
{
    const int64_t pages = sysconf(_SC_PHYS_PAGES);
    const int64_t page_size = sysconf(_SC_PAGESIZE);
    return pages > 0 && page_size > 0 ? pages * page_size / BYTES_PER_MB / 2
                                      : MEMORY_MB_WHEN_UNKNOWN;
}

/* A missing limit is 0, which lets nothing run. */
static int64_t limit(const DocNode *preset, const char *name)
{
    const char *text = doc_text(doc_get(preset, name));
    int64_t number = 0;
    return text && str_to_number(text, &number) ? number : 0;
}

Capabilities mode_capabilities(Arena *arena, Mode mode, const Workspace *workspace)
{
    const DocNode *preset = doc_get(bundle_find("presets/modes.yaml"), MODE_NAMES[mode]);
    const bool full_environment = str_equal(doc_text(doc_get(preset, "environment")), "full");
    Capabilities capabilities = {
        .preset = MODE_NAMES[mode],
        .full_access = mode == MODE_FULL_ACCESS,
        .may_fork = true,
        .timeout_ms = limit(preset, "max_execution_time") * MS_PER_SECOND,
        .memory_mb = half_of_memory_mb(),
        .max_processes = limit(preset, "max_processes"),
        .environment = full_environment ? ENVIRONMENT_FULL : ENVIRONMENT_RESTRICTED,
        .toolchain_variables = true,
    };
    capset_add(arena, &capabilities.access, mode == MODE_READ_ONLY ? CAP_READ : CAP_WRITE,
               workspace->root);
    return capabilities;
}
