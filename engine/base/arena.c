#include "engine/base/arena.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Under a sanitizer each allocation gets a block of its own, so that overflows are seen. */
#ifdef BAILIFF_SANITIZED
enum { SHARED_BLOCK_SIZE = 0 };
#else
enum { SHARED_BLOCK_SIZE = 32 * 1024 };
#endif

typedef struct Block {
    struct Block *next;
    size_t size; /* with this header */
    alignas(max_align_t) char bytes[];
} Block;

struct Arena {
    const BlockSource *source; /* NULL for the heap */
    Block *blocks;
    char *spare;
    size_t spare_size;
    Arena *parent;
    Arena *first_child;
    Arena *next_sibling;
    jmp_buf *guard;      /* on the root only */
    jmp_buf *over_quota; /* NULL when there is no quota */
    size_t quota_left;
};

Arena *arena_new(void)
{
    return calloc(1, sizeof(Arena));
}

static Arena *root_of(Arena *arena)
{
    while (arena->parent) {
        arena = arena->parent;
    }
    return arena;
}

Arena *arena_child(Arena *parent)
{
    return arena_child_from(parent, parent->source);
}

Arena *arena_child_from(Arena *parent, const BlockSource *source)
{
    Arena *child = arena_new();
    if (!child) {
        arena_exhausted(parent);
    }
    child->source = source;
    child->parent = parent;
    child->next_sibling = parent->first_child;
    parent->first_child = child;
    return child;
}

static void release(Arena *arena)
{
    for (Arena *child = arena->first_child, *next; child; child = next) {
        next = child->next_sibling;
        release(child);
    }
    for (Block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        if (arena->source) {
            arena->source->give_back(block, block->size);
        } else {
            free(block);
        }
    }
    free(arena);
}

void arena_free(Arena *arena)
{
    if (!arena) {
        return;
    }
    if (arena->parent) {
        Arena **link = &arena->parent->first_child;
        while (*link != arena) {
            link = &(*link)->next_sibling;
        }
        *link = arena->next_sibling;
    }
    release(arena);
}

bool arena_guard(Arena *arena, ArenaTask task, void *context, Error *error)
{
    Arena *volatile root = root_of(arena);
    jmp_buf *volatile outer = root->guard;
    jmp_buf guard;

    if (setjmp(guard) != 0) {
        root->guard = outer;
        return error_set(error, "out of memory");
    }
    root->guard = &guard;
    const bool succeeded = task(arena, context, error);
    root->guard = outer;
    return succeeded;
}

bool arena_ration(Arena *parent, size_t quota, ArenaWork work, void *context)
{
    Arena *volatile arena = arena_child(parent);
    jmp_buf over_quota;

    if (setjmp(over_quota) != 0) {
        arena_free(arena);
        return false;
    }
    arena->over_quota = &over_quota;
    arena->quota_left = quota;
    work(arena, context);
    arena->over_quota = NULL;
    return true;
}

static void charge(Arena *arena, size_t size)
{
    if (!arena->over_quota) {
        return;
    }
    if (size > arena->quota_left) {
        longjmp(*arena->over_quota, 1);
    }
    arena->quota_left -= size;
}

void arena_exhausted(Arena *arena)
{
    jmp_buf *guard = root_of(arena)->guard;
    if (!guard) {
        __builtin_trap(); /* an unguarded entry into the engine is a programming error */
    }
    longjmp(*guard, 1);
}

static char *add_block(Arena *arena, size_t size)
{
    void *(*take)(size_t) = arena->source ? arena->source->take : malloc;
    Block *block = size < SIZE_MAX / 2 ? take(sizeof(Block) + size) : NULL;
    if (!block) {
        arena_exhausted(arena);
    }
    block->size = sizeof(Block) + size;
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_buffer(Arena *arena, size_t size)
{
    const size_t units = size ? (size - 1) / alignof(max_align_t) + 1 : 1;
    const size_t padded = units * alignof(max_align_t);
    charge(arena, padded);
    if (size + 1 > SHARED_BLOCK_SIZE / 4 || size == SIZE_MAX) {
        return add_block(arena, size);
    }
    if (padded > arena->spare_size) {
        arena->spare = add_block(arena, SHARED_BLOCK_SIZE);
        arena->spare_size = SHARED_BLOCK_SIZE;
    }
    char *memory = arena->spare;
    arena->spare += padded;
    arena->spare_size -= padded;
    return memory;
}

void *arena_alloc(Arena *arena, size_t size)
{
    return memset(arena_buffer(arena, size), 0, size);
}

void *arena_array(Arena *arena, size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total)) {
        arena_exhausted(arena);
    }
    return arena_alloc(arena, total);
}
