#include "engine/expression/child.h"

#include <stdint.h>

/* From <sandbox.h>, which only Apple's own SDK has. */
int sandbox_init(const char *profile, uint64_t flags, char **error_path);

/* Memory, clocks and exit need no permission. On failure the process ends, complaint and all. */
bool expression_filter(void)
{
    char *error_path = NULL;
    return sandbox_init("(version 1)(deny default)", 0, &error_path) == 0;
}
