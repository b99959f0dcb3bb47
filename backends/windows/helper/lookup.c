#include "backends/windows/helper/lookup.h"

#include <initguid.h>

#include <knownfolders.h>
#include <shlobj.h>

static const wchar_t *const USUAL_VARIABLES[] = {
    L"ALLUSERSPROFILE",
    L"APPDATA",
    L"CommonProgramFiles",
    L"ComSpec",
    L"HOMEDRIVE",
    L"HOMEPATH",
    L"LOCALAPPDATA",
    L"NUMBER_OF_PROCESSORS",
    L"OS",
    L"PATH",
    L"PATHEXT",
    L"PROCESSOR_ARCHITECTURE",
    L"ProgramData",
    L"ProgramFiles",
    L"ProgramFiles(x86)",
    L"SystemDrive",
    L"USERNAME",
    L"USERPROFILE",
    L"windir",
};

static bool is_absolute(const wchar_t *path)
{
    return wcsncmp(path, L"\\\\", 2) == 0 || (*path != L'\0' && wcsncmp(path + 1, L":\\", 2) == 0);
}

static bool is_file(const wchar_t *path)
{
    const DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && !(attributes & FILE_ATTRIBUTE_DIRECTORY);
}

static const wchar_t *find_file(const wchar_t *name)
{
    if (is_absolute(name)) {
        return is_file(name) ? name : NULL;
    }
    wchar_t *directory = own_variable(L"PATH");
    while (directory != NULL) {
        wchar_t *next = wcschr(directory, L';');
        if (next != NULL) {
            *next++ = L'\0';
        }
        const wchar_t *path = concatenate(directory, L"\\", name);
        if (is_absolute(directory) && is_file(path)) {
            return path;
        }
        directory = next;
    }
    return NULL;
}

const wchar_t *lookup_program(const Request *request)
{
    /* With any other ending, CreateProcess might hand the line to cmd.exe. */
    const wchar_t *name = request->program;
    const wchar_t *ending = wcsrchr(name, L'.');
    const bool complete = ending != NULL && (equal_ignoring_case(ending, L".exe") ||
                                             equal_ignoring_case(ending, L".com"));
    const wchar_t *path = find_file(complete ? name : concatenate(name, L".exe", L""));
    if (path == NULL) {
        const bool batch = find_file(concatenate(name, L".cmd", L"")) != NULL ||
                           find_file(concatenate(name, L".bat", L"")) != NULL;
        complain(concatenate(name, L":", L""),
                 batch ? L"a batch file runs only through `cmd /c`" : L"command not found");
    }
    return path;
}

static int compare_names(const void *left_entry, const void *right_entry)
{
    const wchar_t *left = *(const wchar_t *const *)left_entry;
    const wchar_t *right = *(const wchar_t *const *)right_entry;
    return CompareStringOrdinal(left, (int)wcscspn(left, L"="), right, (int)wcscspn(right, L"="),
                                TRUE) -
           CSTR_EQUAL;
}

/* Names differ by more than case, and the first to come stays. */
static void add_entry(Words *entries, const wchar_t *entry)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (compare_names(&entries->items[i], &entry) == 0) {
            return;
        }
    }
    words_push(entries, entry);
}

static void pass_on(Words *entries, const wchar_t *name)
{
    const wchar_t *value = own_variable(name);
    if (value != NULL) {
        add_entry(entries, concatenate(name, L"=", value));
    }
}

/* The usual temporary directory is closed to a low process. */
static bool add_temporary_directory(Words *entries)
{
    wchar_t *low = NULL;
    const HRESULT code =
        SHGetKnownFolderPath(&FOLDERID_LocalAppDataLow, KF_FLAG_CREATE, NULL, &low);
    if (FAILED(code)) {
        return complain_of_code(L"cannot find", L"AppData\\LocalLow", (DWORD)code);
    }
    const wchar_t *directory = concatenate(low, L"\\Temp", L"");
    if (!CreateDirectoryW(directory, NULL) && GetLastError() != ERROR_ALREADY_EXISTS) {
        return complain_of_last_error(L"cannot make", directory);
    }
    add_entry(entries, concatenate(L"TEMP=", directory, L""));
    add_entry(entries, concatenate(L"TMP=", directory, L""));
    return true;
}

wchar_t *lookup_environment(const Request *request)
{
    Words entries = {0};
    if (!add_temporary_directory(&entries)) {
        return NULL;
    }
    pass_on(&entries, L"SystemRoot"); /* system libraries fail without it */
    for (size_t i = 0; request->usual_variables && i < ARRAYSIZE(USUAL_VARIABLES); i++) {
        pass_on(&entries, USUAL_VARIABLES[i]);
    }
    for (size_t i = 0; i < request->variables.count; i++) {
        add_entry(&entries, request->variables.items[i]);
    }
    qsort(entries.items, entries.count, sizeof *entries.items, compare_names);
    size_t length = 1;
    for (size_t i = 0; i < entries.count; i++) {
        length += wcslen(entries.items[i]) + 1;
    }
    wchar_t *block = allocate(length * sizeof *block);
    wchar_t *end = block;
    for (size_t i = 0; i < entries.count; i++) {
        end += wcslen(wcscpy(end, entries.items[i])) + 1;
    }
    return block;
}
