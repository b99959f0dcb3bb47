/* The backends that are made of Linux's own features. A macOS build lists them, to say so. */
#include "engine/sandbox/backend.h"

static bool never_available(Arena *arena, const Host *host, Error *why)
{
    (void)arena;
    (void)host;
    return error_set(why, "it needs Linux; on macOS use seatbelt or docker");
}

static unsigned no_guards(const Host *host)
{
    (void)host;
    return 0;
}

static void only_gap(Arena *arena, const Places *places, const Capabilities *capabilities,
                     Strings *gaps)
{
    (void)places;
    (void)capabilities;
    strings_push(arena, gaps, "it runs nothing on macOS");
}

static RunResult refuse(Arena *arena, const RunSpec *spec, const RunHooks *hooks, Error *error)
{
    (void)hooks;
    never_available(arena, spec->places->host, error);
    return (RunResult){.end = RUN_UNAVAILABLE};
}

#define ABSENT(its_name)                                                                           \
    {                                                                                              \
        .name = (its_name), .summary = "for Linux only", .checked = "on the real kernel",          \
        .available = never_available, .guards = no_guards, .gaps = only_gap, .execute = refuse,    \
    }

const Backend LINUX_BACKEND = ABSENT("linux");
const Backend BUBBLEWRAP_BACKEND = ABSENT("bubblewrap");
const Backend LANDLOCK_BACKEND = ABSENT("landlock");
