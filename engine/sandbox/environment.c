#include "engine/sandbox/environment.h"

#include "engine/base/text.h"

void environment_set(Arena *arena, Strings *environment, const char *name, const char *value)
{
    const char *prefix = str_format(arena, "%s=", name);
    Strings changed = {0};
    for (size_t i = 0; i < environment->count; i++) {
        if (!str_starts_with(environment->items[i], prefix)) {
            strings_push(arena, &changed, environment->items[i]);
        }
    }
    strings_push(arena, &changed, str_format(arena, "%s%s", prefix, value));
    *environment = changed;
}
