#include "backends/windows/helper/journal.h"

#include "backends/windows/helper/label.h"

#define ROOT L"Software\\Bailiff\\"

enum { NAME_SIZE = 16384, LABEL_SIZE = 1024, ENDING_PATIENCE_MS = 5000 };

typedef struct {
    HANDLE lock;
    HKEY helpers;
    HKEY runs;
    HKEY previous;
} Journal;

/* Ids are reused, but never with the same start time. */
typedef struct {
    ULONGLONG id;
    FILETIME started;
} Identity;

static bool succeeded(LSTATUS code)
{
    return code == ERROR_SUCCESS ||
           complain_of_code(L"cannot keep the journal in", L"HKCU\\" ROOT, (DWORD)code);
}

static bool open_key(HKEY parent, const wchar_t *name, HKEY *key)
{
    return succeeded(RegCreateKeyExW(parent, name, 0, NULL, 0, KEY_ALL_ACCESS, NULL, key, NULL));
}

static bool journal_open(Journal *journal)
{
    *journal = (Journal){.lock = CreateMutexW(NULL, FALSE, L"Global\\BailiffLabels")};
    if (journal->lock == NULL || WaitForSingleObject(journal->lock, INFINITE) == WAIT_FAILED) {
        return complain_of_last_error(L"cannot lock the journal of labels", L"");
    }
    return open_key(HKEY_CURRENT_USER, ROOT "Helpers", &journal->helpers) &&
           open_key(HKEY_CURRENT_USER, ROOT "Runs", &journal->runs) &&
           open_key(HKEY_CURRENT_USER, ROOT "Previous", &journal->previous);
}

static void journal_unlock(const Journal *journal)
{
    (void)ReleaseMutex(journal->lock); /* fails only if it was never taken */
}

static bool list_values(HKEY key, Words *names)
{
    static wchar_t name[NAME_SIZE];
    for (DWORD index = 0;; index++) {
        DWORD size = NAME_SIZE;
        const LSTATUS code = RegEnumValueW(key, index, name, &size, NULL, NULL, NULL, NULL);
        if (code != ERROR_SUCCESS) {
            return code == ERROR_NO_MORE_ITEMS || succeeded(code);
        }
        words_push(names, concatenate(name, L"", L""));
    }
}

static const wchar_t *get_label(HKEY key, const wchar_t *subkey, const wchar_t *path)
{
    wchar_t label[LABEL_SIZE];
    DWORD size = sizeof label;
    const LSTATUS code = RegGetValueW(key, subkey, path, RRF_RT_REG_SZ, NULL, label, &size);
    return code == ERROR_SUCCESS ? concatenate(label, L"", L"") : NULL;
}

static bool put_label(HKEY key, const wchar_t *subkey, const wchar_t *path, const wchar_t *label)
{
    const DWORD size = (DWORD)((wcslen(label) + 1) * sizeof *label);
    return succeeded(RegSetKeyValueW(key, subkey, path, REG_SZ, label, size));
}

static bool start_time(HANDLE process, FILETIME *started)
{
    FILETIME unused[3];
    return GetProcessTimes(process, started, &unused[0], &unused[1], &unused[2]);
}

/* True while the run's helper lives. With `end`, it is ended first, and its job goes with it. */
static bool run_lives(const Journal *journal, const wchar_t *run, bool end)
{
    Identity helper;
    DWORD size = sizeof helper;
    if (RegGetValueW(journal->helpers, NULL, run, RRF_RT_REG_BINARY, NULL, &helper, &size) != 0) {
        return false;
    }
    if (helper.id == GetCurrentProcessId()) {
        return false; /* this run is over, or the entry is from before this process */
    }
    const DWORD access =
        SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION | (end ? PROCESS_TERMINATE : 0);
    HANDLE process = OpenProcess(access, FALSE, (DWORD)helper.id);
    if (process == NULL) {
        return false;
    }
    FILETIME started;
    const bool same = start_time(process, &started) && !CompareFileTime(&started, &helper.started);
    if (same && end) {
        (void)TerminateProcess(process, STATUS_HELPER_FAILED); /* the wait tells */
    }
    const bool lives =
        same && WaitForSingleObject(process, end ? ENDING_PATIENCE_MS : 0) == WAIT_TIMEOUT;
    (void)CloseHandle(process);
    return lives;
}

static bool forget_ended_runs(const Journal *journal, const wchar_t *ending, Words *live)
{
    Words runs = {0};
    if (!list_values(journal->helpers, &runs)) {
        return false;
    }
    for (size_t i = 0; i < runs.count; i++) {
        const wchar_t *run = runs.items[i];
        if (run_lives(journal, run, wcscmp(run, ending) == 0)) {
            words_push(live, run);
            continue;
        }
        const LSTATUS code = RegDeleteKeyW(journal->runs, run);
        if ((code != ERROR_FILE_NOT_FOUND && !succeeded(code)) ||
            !succeeded(RegDeleteValueW(journal->helpers, run))) {
            return false;
        }
    }
    return true;
}

static const wchar_t *label_needed(const Journal *journal, const Words *live, const wchar_t *path)
{
    const wchar_t *label = NULL;
    for (size_t i = 0; i < live->count && label == NULL; i++) {
        label = get_label(journal->runs, live->items[i], path);
    }
    return label;
}

static int shorter_first(const void *left, const void *right)
{
    return (int)wcslen(*(const wchar_t *const *)left) - (int)wcslen(*(const wchar_t *const *)right);
}

/* A tree goes before the protected names in it, which would otherwise be low for a moment. */
static bool put_back_unneeded(const Journal *journal, const Words *live, Words *restored)
{
    Words paths = {0};
    bool complete = list_values(journal->previous, &paths);
    if (paths.count > 0) {
        qsort(paths.items, paths.count, sizeof *paths.items, shorter_first);
    }
    for (size_t i = 0; i < paths.count; i++) {
        const wchar_t *path = paths.items[i];
        if (label_needed(journal, live, path) != NULL) {
            continue;
        }
        const wchar_t *previous = get_label(journal->previous, NULL, path);
        if (label_write(path, previous ? previous : LABEL_NONE, false) &&
            succeeded(RegDeleteValueW(journal->previous, path))) {
            words_push(restored, path);
        } else {
            complete = false;
        }
    }
    return complete;
}

static bool lend(const Journal *journal, const Words *live, const wchar_t *run, const wchar_t *path,
                 const wchar_t *label)
{
    const wchar_t *needed = label_needed(journal, live, path);
    if (needed != NULL && wcscmp(needed, label) != 0) {
        return complain(L"wait for the other Windows run, which needs a different label on", path);
    }
    if (get_label(journal->previous, NULL, path) == NULL) {
        const wchar_t *previous = label_read(path);
        if (previous == NULL || !put_label(journal->previous, NULL, path, previous) ||
            !succeeded(RegFlushKey(journal->previous))) {
            return false;
        }
    }
    return put_label(journal->runs, run, path, label) && label_write(path, label, true);
}

static bool enter_run(const Journal *journal, const Request *request)
{
    Words live = {0};
    Identity self = {.id = GetCurrentProcessId()};
    if (!start_time(GetCurrentProcess(), &self.started)) {
        return complain_of_last_error(L"cannot identify the helper", L"");
    }
    if (!forget_ended_runs(journal, L"", &live)) {
        return false;
    }
    /* A label that will not go back is complained of and stays in the journal. It stops no run. */
    (void)put_back_unneeded(journal, &live, &(Words){0});
    bool entered = succeeded(
        RegSetKeyValueW(journal->helpers, NULL, request->run, REG_BINARY, &self, sizeof self));
    for (size_t i = 0; entered && i < request->protected.count; i++) {
        entered = lend(journal, &live, request->run, request->protected.items[i], LABEL_MEDIUM);
    }
    for (size_t i = 0; entered && i < request->writable.count; i++) {
        entered = lend(journal, &live, request->run, request->writable.items[i], LABEL_LOW);
    }
    return entered;
}

bool journal_begin(const Request *request)
{
    Journal journal;
    const bool begun = journal_open(&journal) && enter_run(&journal, request);
    journal_unlock(&journal);
    return begun;
}

bool journal_restore(const wchar_t *run, Words *restored)
{
    Journal journal;
    Words live = {0};
    const bool complete = journal_open(&journal) && forget_ended_runs(&journal, run, &live) &&
                          put_back_unneeded(&journal, &live, restored);
    journal_unlock(&journal);
    return complete;
}
