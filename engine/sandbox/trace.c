#include "engine/sandbox/trace.h"

#include "engine/base/file.h"

#include <string.h>

enum {
    MOST_TOUCHES = 100000,
    MOST_BYTES = 16 * 1024 * 1024,
    SLOT_COUNT = 1 << 18,
    MOST_PROBES = 64, /* collisions are easy to make */
};

/* The touch's slot, an empty one for it, or NULL. */
static unsigned *find_slot(const Trace *trace, const Touch *wanted)
{
    const size_t hash = str_hash(wanted->path);
    for (size_t i = 0; i < MOST_PROBES; i++) {
        unsigned *slot = &trace->slots[(hash + (i * i)) % SLOT_COUNT];
        const Touch *held = *slot ? &trace->touches.items[*slot - 1] : NULL;
        if (!held || (held->kind == wanted->kind && held->relative == wanted->relative &&
                      held->of_entry == wanted->of_entry && str_equal(held->path, wanted->path))) {
            return slot;
        }
    }
    return NULL;
}

void trace_add(Trace *trace, Touch touch)
{
    const char *path = touch.path;
    if (!trace->slots) {
        trace->slots = arena_array(trace->arena, SLOT_COUNT, sizeof *trace->slots);
    }
    unsigned *slot = find_slot(trace, &touch);
    if (slot && *slot) {
        trace->touches.items[*slot - 1].repeats++;
        return;
    }
    if (!slot || trace->touches.count >= MOST_TOUCHES || trace->bytes >= MOST_BYTES) {
        trace->incomplete = true;
        return;
    }
    touch.path = str_copy(trace->arena, path);
    touch.existed = touch.kind >= TOUCH_CHANGE && file_exists(path);
    trace->bytes += strlen(path);
    VECTOR_PUSH(trace->arena, &trace->touches, touch);
    *slot = (unsigned)trace->touches.count;
}
