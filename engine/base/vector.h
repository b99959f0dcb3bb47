/* Growable arrays in an arena. A zeroed vector is empty. Copies of a vector share its items, so
 * push to only one of them. */
#pragma once

#include "engine/base/arena.h"

#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Returns `items`, or a larger copy, with room for one more. For VECTOR_PUSH. */
void *vector_reserve(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    NEVER_NULL;

/* VECTOR_PUSH(arena, &parts, part). Pointers to earlier items may no longer be the vector's. */
#define VECTOR_PUSH(arena, vector, ...)                                                            \
    __extension__({                                                                                \
        __typeof__(*(vector)) *into_ = (vector);                                                   \
        __typeof__(*into_->items) item_ = (__VA_ARGS__);                                           \
        into_->items = vector_reserve((arena), into_->items, into_->count, &into_->capacity,       \
                                      sizeof(__typeof__(item_)[1]));                               \
        into_->items[into_->count++] = item_;                                                      \
    })

/* Gives an empty vector room for `wanted` items. Growing to a large size takes up to four times the
 * memory, since an arena keeps every outgrown copy. */
#define VECTOR_PRESIZE(arena, vector, wanted)                                                      \
    __extension__({                                                                                \
        __typeof__(*(vector)) *empty_ = (vector);                                                  \
        empty_->capacity = (wanted);                                                               \
        empty_->items = arena_array((arena), empty_->capacity, sizeof *empty_->items);             \
    })

/* A list of strings, which it borrows. */
typedef VECTOR(const char *) Strings;

void strings_push(Arena *arena, Strings *list, const char *string);
void strings_pushf(Arena *arena, Strings *list, const char *format, ...) PRINTF_LIKE(3, 4);
void strings_push_unique(Arena *arena, Strings *list, const char *string);
void strings_extend(Arena *arena, Strings *list, const Strings *more);
bool strings_contain(const Strings *list, const char *string);
bool strings_equal(const Strings *left, const Strings *right);
bool strings_start_with(const Strings *list, const Strings *prefix);
const char *strings_join(Arena *arena, const Strings *list, const char *separator);

/* Splits at every separator, and drops empty pieces. */
Strings strings_split(Arena *arena, const char *string, char separator);

/* From and to the NULL-terminated arrays that exec takes. */
Strings strings_from_array(Arena *arena, const char *const *array);
char **strings_to_array(Arena *arena, const Strings *list);

/* STRINGS(arena, "git", "commit") */
#define STRINGS(arena, ...) strings_from_array((arena), (const char *const[]){__VA_ARGS__, NULL})

/* The value of `name` in a list of NAME=value, or NULL. */
const char *environment_get(const Strings *environment, const char *name);
