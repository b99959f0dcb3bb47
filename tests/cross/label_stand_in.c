/* Wine keeps no labels. In place of the helper's label.c, this keeps PATH's in the file PATH.label.
 */
#include "backends/windows/helper/label.h"

#include <stdio.h>

enum { LABEL_SIZE = 256 };

bool label_is_possible(const wchar_t *path)
{
    (void)path;
    return true;
}

const wchar_t *label_read(const wchar_t *path)
{
    FILE *file = _wfopen(concatenate(path, L".label", L""), L"r");
    if (file == NULL) {
        return LABEL_NONE;
    }
    const wchar_t *label = fgetws(allocate(LABEL_SIZE * sizeof *label), LABEL_SIZE, file);
    return fclose(file) == 0 ? label : NULL;
}

bool label_write(const wchar_t *path, const wchar_t *label, bool must_exist)
{
    (void)must_exist;
    const wchar_t *name = concatenate(path, L".label", L"");
    if (wcscmp(label, LABEL_NONE) == 0) {
        return DeleteFileW(name) || GetFileAttributesW(name) == INVALID_FILE_ATTRIBUTES;
    }
    FILE *file = _wfopen(name, L"w");
    if (file == NULL) {
        return complain(L"cannot label", path);
    }
    const bool written = fputws(label, file) >= 0;
    return fclose(file) == 0 && written;
}
