/* bailiff-archive pack|list: see tar.h. It reads the file on stdin, writes to stdout, and gives the
 * reason for a failure on stderr. It confines itself before it looks at the first byte. */
#include "backends/common/transfer/helper/tar.h"
#include "engine/base/platform.h"
#include "engine/base/quantity.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MEMORY_BYTES = 64 * BYTES_PER_MB, PROCESSOR_SECONDS = 60 };

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 &&
           (limit.rlim_cur <= most || setrlimit(resource, &(struct rlimit){most, most}) == 0);
}

static bool confine(Arena *arena)
{
    size_t mapped = 0;
    closefrom(STDERR_FILENO + 1);
    return close(STDIN_FILENO) == 0 && platform_mapped_bytes(arena, &mapped) &&
           lower_limit(RLIMIT_AS, mapped + MEMORY_BYTES) &&
           lower_limit(RLIMIT_CPU, PROCESSOR_SECONDS) && platform_hide_memory() &&
           platform_confine();
}

static bool serve(Arena *arena, void *verb, Error *error)
{
    if (!str_equal(verb, "pack") && !str_equal(verb, "list")) {
        return error_set(error, "usage: bailiff-archive pack|list <FILE");
    }
    struct stat status;
    const size_t size = fstat(STDIN_FILENO, &status) == 0 ? (size_t)status.st_size : 0;
    const Mapping input = {mmap(NULL, size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0), size};
    if (input.bytes == MAP_FAILED) {
        return error_errno(error, "bailiff-archive cannot map its input");
    }
    if (!confine(arena)) {
        return error_errno(error, "bailiff-archive cannot be confined here");
    }
    return str_equal(verb, "pack") ? tar_pack(input, STDOUT_FILENO, error)
                                   : tar_list(arena, input, STDOUT_FILENO, error);
}

/* It ends with _exit(), because the libraries' destructors know nothing of the confinement. */
int main(int argc, char **argv)
{
    Arena *arena = arena_new();
    Error error = {"out of memory"};
    if (!arena || !arena_guard(arena, serve, argc == 2 ? argv[1] : NULL, &error)) {
        (void)!write(STDERR_FILENO, error.message, strlen(error.message));
        _exit(EXIT_FAILURE);
    }
    _exit(EXIT_SUCCESS);
}
