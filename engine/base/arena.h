/* Memory with one owner. Whatever a function returns "in the arena" lives until that arena is
 * freed, and is never freed alone.
 *
 * Allocation never returns NULL. When memory runs out, control leaves through the innermost
 * arena_guard(), which reports the failure. Every entry into the engine runs under a guard. */
#pragma once

#include "engine/base/error.h"

#include <stddef.h>

#define NEVER_NULL __attribute__((returns_nonnull))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct Arena Arena;
typedef bool (*ArenaTask)(Arena *arena, void *context, Error *error);
typedef void (*ArenaWork)(Arena *arena, void *context);

/* A root arena, or NULL when there is no memory. The caller frees it. */
Arena *arena_new(void) MUST_CHECK;

/* An arena for shorter-lived work. It goes with its parent, unless it is freed earlier. */
Arena *arena_child(Arena *parent) NEVER_NULL;

/* Where an arena gets its blocks. `take` returns NULL when there is no memory. */
typedef struct {
    void *(*take)(size_t size);
    void (*give_back)(void *block, size_t size);
} BlockSource;

/* A child that does not use the heap, and neither do its own children. */
Arena *arena_child_from(Arena *parent, const BlockSource *source) NEVER_NULL;

/* Frees the arena and its children. Accepts NULL. */
void arena_free(Arena *arena);

/* Returns what `task` returns, or false if this arena's family ran out of memory meanwhile. */
bool arena_guard(Arena *arena, ArenaTask task, void *context, Error *error) MUST_CHECK;

/* Runs `work` in a new child of `parent`. If it takes more than `quota` bytes from that very arena,
 * it is abandoned there and then, the child is freed, and the result is false. */
bool arena_ration(Arena *parent, size_t quota, ArenaWork work, void *context) MUST_CHECK;

/* Leaves through the guard. For a library's own allocation failure. */
_Noreturn void arena_exhausted(Arena *arena);

/* Zeroed memory, aligned for any type. */
void *arena_alloc(Arena *arena, size_t size) NEVER_NULL;
void *arena_array(Arena *arena, size_t count, size_t size) NEVER_NULL;

/* Not zeroed, so pages that are never used cost nothing. */
void *arena_buffer(Arena *arena, size_t size) NEVER_NULL;

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc((arena), sizeof(Type)))

static inline void arena_cleanup(Arena **arena)
{
    arena_free(*arena);
}

/* AUTO_ARENA Arena *scratch = arena_child(arena); */
#define AUTO_ARENA __attribute__((cleanup(arena_cleanup)))
