/* One memmem for each value would take a second a gigabyte for every few of them. Instead the
 * search samples four bytes at every fifth position. One such sample lies within the first eight
 * bytes of any value, so a table of those pieces rules out nearly all of the text. */
#include "engine/store/masking/value_set.h"

#include "engine/store/masking/secret_scan.h"

#include <limits.h>
#include <string.h>

enum {
    SAMPLE_SIZE = sizeof(uint32_t),
    STRIDE = SHORTEST_MASKED_VALUE - SAMPLE_SIZE + 1,
    SLOT_BITS = 16,
    LONG_VALUE = 12,
    COMPARED_OF_LONG = 4,
    COMPARED_OF_SHORT = 2,
};

typedef struct Value {
    const char *bytes;
    size_t length;
    const struct Value *next; /* with the same first byte */
} Value;

struct ValueSet {
    bool has_piece[1 << SLOT_BITS];
    const Value *by_first_byte[UCHAR_MAX + 1];
    size_t longest;
};

/* Fibonacci hashing. */
static size_t slot_of(const char *sample)
{
    static const uint32_t GOLDEN_RATIO = 0x9e3779b1;
    uint32_t number = 0;
    memcpy(&number, sample, sizeof number);
    return (uint32_t)(number * GOLDEN_RATIO) >> (sizeof number * CHAR_BIT - SLOT_BITS);
}

const ValueSet *value_set_new(Arena *arena, const Strings *values)
{
    ValueSet *set = ARENA_NEW(arena, ValueSet);
    for (size_t i = 0; i < values->count; i++) {
        const char *bytes = values->items[i];
        const Value **first = &set->by_first_byte[(unsigned char)bytes[0]];
        Value *value = ARENA_NEW(arena, Value);
        *value = (Value){bytes, strlen(bytes), *first};
        *first = value;
        set->longest = value->length > set->longest ? value->length : set->longest;
        for (size_t offset = 0; offset < STRIDE; offset++) {
            set->has_piece[slot_of(bytes + offset)] = true;
        }
    }
    return set;
}

/* The length of the longest value that the bytes start with, or 0. */
static size_t longest_at(const ValueSet *set, const char *bytes, size_t length)
{
    size_t longest = 0;
    for (const Value *value = set->by_first_byte[(unsigned char)bytes[0]]; value;
         value = value->next) {
        if (value->length > longest && value->length <= length &&
            memcmp(bytes, value->bytes, value->length) == 0) {
            longest = value->length;
        }
    }
    return longest;
}

bool value_set_find(const ValueSet *set, const char *bytes, Span range, Span *found)
{
    for (size_t first = range.start; first + SHORTEST_MASKED_VALUE <= range.end; first += STRIDE) {
        if (!set->has_piece[slot_of(bytes + first + STRIDE - 1)]) {
            continue;
        }
        for (size_t start = first; start < first + STRIDE; start++) {
            const size_t length = longest_at(set, bytes + start, range.end - start);
            if (length) {
                *found = (Span){start, start + length};
                return true;
            }
        }
    }
    return false;
}

static bool may_begin(const Value *value, const char *tail, size_t length)
{
    const size_t compared = value->length >= LONG_VALUE ? COMPARED_OF_LONG : COMPARED_OF_SHORT;
    if (length >= value->length ||
        memcmp(tail, value->bytes, length < compared ? length : compared) != 0) {
        return false;
    }
    for (size_t i = compared; i < length; i++) {
        if (!char_is_alphanumeric(tail[i]) && !char_is_in(tail[i], value->bytes)) {
            return false;
        }
    }
    return true;
}

Unfinished value_set_unfinished(const ValueSet *set, const char *bytes, Span range)
{
    Unfinished unfinished = {.start = range.end};
    for (size_t length = 1; length < set->longest && length <= range.end - range.start; length++) {
        const char *tail = bytes + range.end - length;
        for (const Value *value = set->by_first_byte[(unsigned char)tail[0]]; value;
             value = value->next) {
            if (may_begin(value, tail, length)) {
                unfinished.start = range.end - length;
                unfinished.is_likely |= value->length >= LONG_VALUE && length >= COMPARED_OF_LONG;
            }
        }
    }
    return unfinished;
}
