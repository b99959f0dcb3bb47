#include "engine/base/secret_arena.h"

#include "engine/base/platform.h"

#include <sys/mman.h>

static void unmap(void *block, size_t size)
{
    (void)munmap(block, size); /* it fails only for what was never mapped */
}

static void *map(size_t size)
{
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) {
        return NULL;
    }
    if (!platform_keep_from_children(block, size)) {
        unmap(block, size);
        return NULL;
    }
    return block;
}

Arena *secret_arena(Arena *parent)
{
    static const BlockSource MAPPINGS = {map, unmap};
    return arena_child_from(parent, &MAPPINGS);
}
