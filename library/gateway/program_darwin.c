/* macOS cannot start a program from memory, so it is installed with the library. */
#include "library/gateway/program.h"

#include "backends/common/process/helper.h"

const char *gateway_program_find(Arena *arena, const Host *host, int *image)
{
    *image = -1;
    return helper_find(arena, host, "bailiff-gateway");
}
