#include "backends/windows/helper/request.h"

#include "backends/windows/protocol.h"

#include <string.h>

enum { NAME_SIZE = 64 };

static const wchar_t *gather_digits(void)
{
    const wchar_t *digits = L"";
    for (unsigned number = 0;; number++) {
        wchar_t name[NAME_SIZE];
        (void)swprintf(name, NAME_SIZE, L"" REQUEST_VARIABLE "%u", number);
        const wchar_t *piece = own_variable(name);
        if (piece == NULL || *piece == L'\0') {
            return digits;
        }
        digits = concatenate(digits, piece, L"");
    }
}

static const wchar_t *widen(const char *text)
{
    const int room = (int)strlen(text) + 1;
    wchar_t *wide = allocate((size_t)room * sizeof *wide);
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, room) ? wide : NULL;
}

static bool take_field(Request *request, FieldTag tag, const wchar_t *value)
{
    switch (tag) {
    case FIELD_ACTION:
        request->action = value;
        return true;
    case FIELD_RUN:
        request->run = value;
        return true;
    case FIELD_PROGRAM:
        request->program = value;
        return true;
    case FIELD_COMMAND_LINE:
        request->command_line = value;
        return true;
    case FIELD_DIRECTORY:
        request->directory = value;
        return true;
    case FIELD_VARIABLE:
        words_push(&request->variables, value);
        return true;
    case FIELD_USUAL_VARIABLES:
        request->usual_variables = true;
        return true;
    case FIELD_WRITABLE:
        words_push(&request->writable, value);
        return true;
    case FIELD_PROTECTED:
        words_push(&request->protected, value);
        return true;
    case FIELD_MEMORY_MB:
        request->memory_mb = wcstoull(value, NULL, 10);
        return true;
    case FIELD_PROCESSES:
        request->processes = wcstoull(value, NULL, 10);
        return true;
    case FIELD_DEADLINE_MS:
        request->deadline_ms = wcstoull(value, NULL, 10);
        return true;
    }
    return false;
}

bool request_read(Request *request)
{
    *request =
        (Request){.action = L"", .run = L"", .program = L"", .command_line = L"", .directory = L""};
    const wchar_t *digits = gather_digits();
    const size_t size = wcslen(digits) / 2;
    if (size == 0) {
        return complain(L"this program is started by `bailiff run --backend windows`", L"");
    }
    char *bytes = allocate(size + 1);
    for (size_t i = 0; i < size; i++) {
        const wchar_t pair[] = {digits[2 * i], digits[2 * i + 1], L'\0'};
        bytes[i] = (char)wcstoul(pair, NULL, 16);
    }
    for (const char *field = bytes; field < bytes + size; field += strlen(field) + 1) {
        const wchar_t *value = widen(field + 1);
        if (value == NULL || !take_field(request, (FieldTag)*field, value)) {
            return complain(L"the Windows helper cannot read its request: reinstall Bailiff", L"");
        }
    }
    return true;
}
