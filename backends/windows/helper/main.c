/* bailiff-windows.exe: the Windows side of the `windows` backend. */
#include "backends/windows/helper/job.h"
#include "backends/windows/helper/journal.h"
#include "backends/windows/helper/label.h"
#include "backends/windows/helper/lookup.h"
#include "backends/windows/protocol.h"

static bool check(const Request *request)
{
    Job job;
    bool fit = job_create(&job, request) &&
               (*request->directory == L'\0' || label_is_possible(request->directory));
    for (size_t i = 0; fit && i < request->writable.count; i++) {
        fit = label_is_possible(request->writable.items[i]);
    }
    return fit;
}

static int run(const Request *request)
{
    const wchar_t *program = lookup_program(request);
    if (program == NULL) {
        return STATUS_NOT_FOUND;
    }
    Job job;
    const int status = job_create(&job, request) && journal_begin(request)
                           ? job_run(&job, request, program)
                           : STATUS_HELPER_FAILED;
    (void)journal_restore(request->run, &(Words){0}); /* it complains, and Bailiff tries again */
    return status;
}

static bool restore(const Request *request)
{
    Words restored = {0};
    const bool complete = journal_restore(request->run, &restored);
    for (size_t i = 0; i < restored.count; i++) {
        write_line(STD_OUTPUT_HANDLE, restored.items[i]);
    }
    return complete;
}

int main(void)
{
    Request request;
    if (!request_read(&request)) {
        return STATUS_HELPER_FAILED;
    }
    if (wcscmp(request.action, L"" ACTION_RUN) == 0) {
        return run(&request);
    }
    if (wcscmp(request.action, L"" ACTION_RESTORE) == 0) {
        return restore(&request) ? 0 : STATUS_HELPER_FAILED;
    }
    return wcscmp(request.action, L"" ACTION_CHECK) == 0 && check(&request) ? 0
                                                                            : STATUS_HELPER_FAILED;
}
