/* What every part of the helper uses. The helper lives for one request, so it frees no memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <wchar.h>
#include <windows.h>

enum {
    STATUS_DEADLINE = 124,
    STATUS_HELPER_FAILED = 125,
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
};

typedef struct {
    const wchar_t **items;
    size_t count;
} Words;

/* Zeroed memory. Without any, the helper ends, and its job with it. */
void *allocate(size_t size) __attribute__((returns_nonnull));

void words_push(Words *words, const wchar_t *word);
wchar_t *concatenate(const wchar_t *first, const wchar_t *second, const wchar_t *third);
bool equal_ignoring_case(const wchar_t *left, const wchar_t *right);

/* The helper's own variable, or NULL. */
wchar_t *own_variable(const wchar_t *name);

/* In UTF-8, without control characters. `stream` is as for GetStdHandle. */
void write_line(DWORD stream, const wchar_t *text);

/* Each writes a line to stderr and returns false. `object` may be empty. */
bool complain(const wchar_t *what, const wchar_t *object);
bool complain_of_code(const wchar_t *what, const wchar_t *object, DWORD code);
bool complain_of_last_error(const wchar_t *what, const wchar_t *object);
