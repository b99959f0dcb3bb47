#include "engine/workspace/name_patterns.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

typedef struct Pattern {
    const char *glob;
    const char *suffix; /* plain text that every match ends with */
    size_t suffix_length;
    const struct Pattern *next;
} Pattern;

/* Every name of a workspace is tested on each run, so a pattern is filed under the byte that its
 * matches must start or end with, and most names meet few patterns. */
struct NamePatterns {
    const Pattern *by_first[UCHAR_MAX + 1];
    const Pattern *by_last[UCHAR_MAX + 1];
    const Pattern *others;
};

static bool is_special(char byte)
{
    return strchr("*?[]\\", byte) != NULL;
}

const NamePatterns *name_patterns_new(Arena *arena, const Strings *globs)
{
    NamePatterns *patterns = ARENA_NEW(arena, NamePatterns);
    for (size_t i = 0; i < globs->count; i++) {
        const char *glob = globs->items[i];
        const char *end = glob + strlen(glob);
        const char *suffix = end;
        while (suffix > glob && !is_special(suffix[-1])) {
            suffix--;
        }
        const Pattern **list = &patterns->others;
        if (!is_special(*glob)) {
            list = &patterns->by_first[(unsigned char)*glob];
        } else if (*suffix) {
            list = &patterns->by_last[(unsigned char)end[-1]];
        }
        Pattern *pattern = ARENA_NEW(arena, Pattern);
        *pattern = (Pattern){glob, suffix, (size_t)(end - suffix), *list};
        *list = pattern;
    }
    return patterns;
}

static bool any_matches(const Pattern *pattern, const char *name, size_t length)
{
    for (; pattern; pattern = pattern->next) {
        const size_t tail = pattern->suffix_length;
        if (tail <= length && memcmp(name + length - tail, pattern->suffix, tail) == 0 &&
            fnmatch(pattern->glob, name, 0) == 0) {
            return true;
        }
    }
    return false;
}

bool name_patterns_match(const NamePatterns *patterns, const char *name)
{
    const size_t length = strlen(name);
    return length &&
           (any_matches(patterns->by_first[(unsigned char)name[0]], name, length) ||
            any_matches(patterns->by_last[(unsigned char)name[length - 1]], name, length) ||
            any_matches(patterns->others, name, length));
}
