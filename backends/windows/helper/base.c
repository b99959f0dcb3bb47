#include "backends/windows/helper/base.h"

#include <stdlib.h>
#include <string.h>

enum { REASON_SIZE = 512 };

void *allocate(size_t size)
{
    void *memory = calloc(1, size + 1);
    if (memory == NULL) {
        ExitProcess(STATUS_HELPER_FAILED);
    }
    return memory;
}

void words_push(Words *words, const wchar_t *word)
{
    const wchar_t **items = realloc(words->items, (words->count + 1) * sizeof *items);
    if (items == NULL) {
        ExitProcess(STATUS_HELPER_FAILED);
    }
    items[words->count++] = word;
    words->items = items;
}

wchar_t *concatenate(const wchar_t *first, const wchar_t *second, const wchar_t *third)
{
    const size_t length = wcslen(first) + wcslen(second) + wcslen(third);
    wchar_t *whole = allocate((length + 1) * sizeof *whole);
    return wcscat(wcscat(wcscpy(whole, first), second), third);
}

bool equal_ignoring_case(const wchar_t *left, const wchar_t *right)
{
    return CompareStringOrdinal(left, -1, right, -1, TRUE) == CSTR_EQUAL;
}

wchar_t *own_variable(const wchar_t *name)
{
    const DWORD size = GetEnvironmentVariableW(name, NULL, 0);
    if (size == 0) {
        return NULL;
    }
    wchar_t *value = allocate(size * sizeof *value);
    return GetEnvironmentVariableW(name, value, size) < size ? value : NULL;
}

void write_line(DWORD stream, const wchar_t *text)
{
    wchar_t *line = concatenate(text, L"\n", L"");
    for (wchar_t *at = line; at[1] != L'\0'; at++) {
        if (*at < L' ' || (*at >= 0x7f && *at < 0xa0)) {
            *at = L'?'; /* names are hostile text, and this may be a terminal */
        }
    }
    const int room = (int)wcslen(line) * 3 + 1;
    char *bytes = allocate((size_t)room);
    const int size = WideCharToMultiByte(CP_UTF8, 0, line, -1, bytes, room, NULL, NULL);
    DWORD written = 0;
    if (size > 0) {
        (void)WriteFile(GetStdHandle(stream), bytes, (DWORD)size - 1, &written, NULL);
    }
}

bool complain(const wchar_t *what, const wchar_t *object)
{
    const wchar_t *start = concatenate(L"bailiff: ", what, *object ? L" " : L"");
    write_line(STD_ERROR_HANDLE, concatenate(start, object, L""));
    return false;
}

bool complain_of_code(const wchar_t *what, const wchar_t *object, DWORD code)
{
    wchar_t reason[REASON_SIZE];
    const DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    if (FormatMessageW(flags, NULL, code, 0, reason, REASON_SIZE, NULL) == 0) {
        (void)swprintf(reason, REASON_SIZE, L"error %lu", code);
    }
    return complain(concatenate(concatenate(what, *object ? L" " : L"", object), L":", L""),
                    reason);
}

bool complain_of_last_error(const wchar_t *what, const wchar_t *object)
{
    return complain_of_code(what, object, GetLastError());
}
