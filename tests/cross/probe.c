/* A native Windows command for the tests. Its first argument says what to do. */
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

enum { TEXT_SIZE = 128 * 1024, LINGER_MS = 120 * 1000 };

/* In UTF-8, with its NUL. */
static void say(const wchar_t *text)
{
    static char bytes[TEXT_SIZE];
    const int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, TEXT_SIZE, NULL, NULL);
    (void)fwrite(bytes, 1, (size_t)size, stdout);
}

static int start_child(DWORD flags, const wchar_t *mark)
{
    static wchar_t line[TEXT_SIZE];
    wchar_t self[MAX_PATH];
    GetModuleFileNameW(NULL, self, MAX_PATH);
    (void)swprintf(line, TEXT_SIZE, L"probe linger %ls", mark);
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    return !CreateProcessW(self, line, NULL, NULL, FALSE, flags, NULL, NULL, &startup, &child);
}

int main(void)
{
    int count = 0;
    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), &count);
    const wchar_t *job = words[1];
    _setmode(0, _O_BINARY);
    _setmode(1, _O_BINARY);
    if (wcscmp(job, L"arguments") == 0) {
        for (int i = 2; i < count; i++) {
            say(words[i]);
        }
    } else if (wcscmp(job, L"environment") == 0) {
        for (const wchar_t *entry = GetEnvironmentStringsW(); *entry; entry += wcslen(entry) + 1) {
            say(entry);
        }
    } else if (wcscmp(job, L"directory") == 0) {
        say(_wgetcwd(NULL, 0));
    } else if (wcscmp(job, L"cat") == 0) {
        for (int byte = getchar(); byte != EOF; byte = getchar()) {
            putchar(byte);
        }
    } else if (wcscmp(job, L"exit") == 0) {
        (void)fputs("problem", stderr);
        return (int)wcstoul(words[2], NULL, 0);
    } else if (wcscmp(job, L"breakaway") == 0) {
        return start_child(CREATE_BREAKAWAY_FROM_JOB, words[2]);
    } else if (wcscmp(job, L"family") == 0) { /* leaves a child, and ends with its input */
        if (start_child(DETACHED_PROCESS, words[2]) != 0) {
            return 1;
        }
        (void)fputs("started\n", stdout);
        (void)fflush(stdout);
        (void)getchar();
    } else if (wcscmp(job, L"linger") == 0) {
        Sleep(LINGER_MS);
    }
    return 0;
}
