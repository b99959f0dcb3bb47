/* The library carries the program inside it, so that it works wherever it is moved or linked. */
#include "library/gateway/program.h"

#include "engine/base/file.h"
#include "engine/base/platform.h"

#include <sys/mman.h>

enum { MEMFD_EXECUTABLE = 0x10 }; /* MFD_EXEC, which kernels before 6.3 neither know nor need */

__asm__(".pushsection .rodata\n"
        "IMAGE_START: .incbin \"" GATEWAY_IMAGE "\"\n"
        "IMAGE_END: .popsection");
extern const char IMAGE_START[] __attribute__((visibility("hidden")));
extern const char IMAGE_END[] __attribute__((visibility("hidden")));

const char *gateway_program_find(Arena *arena, const Host *host, int *image)
{
    (void)host;
    *image = memfd_create("bailiff-gateway", MFD_CLOEXEC | MEMFD_EXECUTABLE);
    *image = *image >= 0 ? *image : platform_unnamed_file("bailiff-gateway");
    return *image >= 0 &&
                   fd_write_all(*image, IMAGE_START, (uintptr_t)IMAGE_END - (uintptr_t)IMAGE_START)
               ? str_format(arena, "/proc/self/fd/%d", *image)
               : NULL;
}
