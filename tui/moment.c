#include "tui/moment.h"

#include "engine/base/arena.h"
#include "engine/base/clock.h"
#include "engine/base/quantity.h"

#include <string.h>
#include <time.h>

/* Reads a fraction of a second, if there is one, and returns what follows it. */
static const char *parse_fraction(const char *rest, int *milliseconds)
{
    if (*rest != '.') {
        return rest;
    }
    rest++;
    for (int unit = MS_PER_SECOND / 10; *rest >= '0' && *rest <= '9'; rest++, unit /= 10) {
        *milliseconds += (*rest - '0') * unit;
    }
    return rest;
}

/* What may follow the time of day. Sets `zoned`, and calendar->tm_gmtoff, if it names a zone. */
static bool parse_zone(const char *rest, struct tm *calendar, bool *zoned)
{
    *zoned = *rest != '\0';
    rest = *zoned ? strptime(rest, "%z", calendar) : rest;
    return rest && !*rest;
}

static bool parse_date(const char *text, int64_t *time_ms)
{
    static const char *const FORMS[] = {"%FT%T", "%F %T", "%FT%R", "%F %R", "%F"};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        struct tm calendar = {.tm_isdst = -1};
        const char *rest = strptime(text, FORMS[i], &calendar);
        bool zoned = false;
        int milliseconds = 0;
        if (rest && parse_zone(parse_fraction(rest, &milliseconds), &calendar, &zoned)) {
            const int day = calendar.tm_mday;
            const long offset = zoned ? calendar.tm_gmtoff : 0;
            const time_t seconds = zoned ? timegm(&calendar) : mktime(&calendar);
            *time_ms = ((int64_t)seconds - offset) * MS_PER_SECOND + milliseconds;
            return calendar.tm_mday == day; /* 30 February would have become March */
        }
    }
    return false;
}

bool moment_parse(const char *text, int64_t *time_ms)
{
    if (parse_date(text, time_ms)) {
        return true;
    }
    /* A bare number could be a year, seconds ago or a Unix time, and pruning cannot be undone. */
    int64_t age_ms = 0;
    if (!text[strspn(text, "0123456789. ")] || !quantity_duration_ms(text, &age_ms)) {
        return false;
    }
    *time_ms = clock_wall_ms() - age_ms;
    return true;
}
