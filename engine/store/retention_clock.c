#include "engine/store/retention_clock.h"

#include "engine/base/clock.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    DOUBT_MS = 24 * 60 * 60 * MS_PER_SECOND,
    LEAP_MS = 2 * DOUBT_MS,
    LONGEST_MARK = 64,
};

/* Kept as the text of a symbolic link, which is replaced whole and takes no block of the disk. */
typedef struct {
    int64_t believed_ms;
    int64_t doubted_ms; /* where the clock stood after its leap, or 0 */
} Mark;

static bool read_mark(Arena *arena, const char *path, Mark *mark)
{
    char text[LONGEST_MARK] = "";
    if (readlink(path, text, sizeof text - 1) <= 0) {
        return false;
    }
    const Strings numbers = strings_split(arena, text, ' ');
    return numbers.count == 2 && str_to_number(numbers.items[0], &mark->believed_ms) &&
           str_to_number(numbers.items[1], &mark->doubted_ms);
}

/* A failure leaves the older mark, which only delays removals. */
static void write_mark(Arena *arena, const char *path, Mark mark)
{
    const char *text = str_format(arena, "%" PRId64 " %" PRId64, mark.believed_ms, mark.doubted_ms);
    if (symlink(text, path) == 0) {
        return;
    }
    /* One name for all: the next writer removes what a killed one left, and any mark will do. */
    const char *draft = str_format(arena, "%s.new", path);
    (void)unlink(draft);
    if (symlink(text, draft) == 0 && rename(draft, path) != 0) {
        (void)unlink(draft);
    }
}

static Mark advance(Mark mark, int64_t now_ms)
{
    if (mark.doubted_ms && mark.doubted_ms <= now_ms - DOUBT_MS) {
        mark = (Mark){.believed_ms = mark.doubted_ms};
    }
    if (mark.believed_ms >= now_ms - LEAP_MS) {
        return (Mark){.believed_ms = now_ms};
    }
    if (!mark.doubted_ms || mark.doubted_ms > now_ms) {
        mark.doubted_ms = now_ms;
    }
    return mark;
}

int64_t retention_clock_ms(Arena *arena, const Host *host)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const char *path = path_join(scratch, host->state_directory, "clock");
    const int64_t now_ms = clock_wall_ms();
    Mark mark;
    mark = read_mark(scratch, path, &mark) ? advance(mark, now_ms) : (Mark){.believed_ms = now_ms};
    write_mark(scratch, path, mark);
    return mark.believed_ms;
}
