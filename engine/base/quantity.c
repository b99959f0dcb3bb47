#include "engine/base/quantity.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *names[6];
    int64_t size;
} Unit;

static const Unit DURATIONS[] = {
    {{"ms"}, 1},
    {{"s", "sec", "secs", "second", "seconds"}, 1000},
    {{"m", "min", "mins", "minute", "minutes"}, 60000},
    {{"h", "hr", "hour", "hours"}, 3600000},
    {{"d", "day", "days"}, 86400000},
    {{"w", "week", "weeks"}, 604800000},
    {{NULL}, 0},
};

static const Unit SIZES[] = {
    {{"b", "byte", "bytes"}, 1},
    {{"k", "kb", "kib"}, INT64_C(1) << 10},
    {{"m", "mb", "mib"}, INT64_C(1) << 20},
    {{"g", "gb", "gib"}, INT64_C(1) << 30},
    {{"t", "tb", "tib"}, INT64_C(1) << 40},
    {{NULL}, 0},
};

static int64_t unit_size(const Unit *units, const char *name)
{
    for (; units->size; units++) {
        for (const char *const *known = units->names; *known; known++) {
            if (strcasecmp(*known, name) == 0) {
                return units->size;
            }
        }
    }
    return 0;
}

/* By hand, because strtod follows the locale and takes "inf" and "0x10". */
static bool read_amount(const char *text, const Unit *units, int64_t bare_unit, int64_t *amount)
{
    static const double LARGEST = 1e15;
    double digits = 0;
    double divisor = 1;
    const char *start = text;
    for (; isdigit((unsigned char)*text); text++) {
        digits = digits * 10 + (*text - '0');
    }
    if (*text == '.' && isdigit((unsigned char)text[1])) {
        for (text++; isdigit((unsigned char)*text); text++) {
            digits = digits * 10 + (*text - '0');
            divisor *= 10;
        }
    }
    const char *name = text + strspn(text, " ");
    const int64_t unit = *name ? unit_size(units, name) : bare_unit;
    const double value = digits * (double)unit / divisor;
    if (text == start || unit == 0 || !(value <= LARGEST)) {
        return false;
    }
    *amount = (int64_t)value;
    return true;
}

bool quantity_duration_ms(const char *text, int64_t *milliseconds)
{
    return read_amount(text, DURATIONS, unit_size(DURATIONS, "s"), milliseconds);
}

bool quantity_bytes(const char *text, int64_t bare_unit, int64_t *bytes)
{
    return read_amount(text, SIZES, bare_unit, bytes);
}
