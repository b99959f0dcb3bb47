#include "backends/windows/helper/job.h"

#include "backends/windows/helper/lookup.h"

#include <sddl.h>

#ifndef PROC_THREAD_ATTRIBUTE_JOB_LIST
#define PROC_THREAD_ATTRIBUTE_JOB_LIST ProcThreadAttributeValue(13, FALSE, TRUE, FALSE)
#endif

enum { STREAMS = 3, MB = 1024 * 1024, MAX_STATUS = 255, NOTE_SIZE = 128 };
enum { EMPTYING_ROUNDS = 300, EMPTYING_PAUSE_MS = 10 };

static bool make_low_token(HANDLE *token)
{
    HANDLE own = NULL;
    TOKEN_MANDATORY_LABEL low = {.Label.Attributes = SE_GROUP_INTEGRITY};
    const DWORD access =
        TOKEN_DUPLICATE | TOKEN_QUERY | TOKEN_ADJUST_DEFAULT | TOKEN_ASSIGN_PRIMARY;
    return (OpenProcessToken(GetCurrentProcess(), access, &own) &&
            DuplicateTokenEx(own, access, NULL, SecurityImpersonation, TokenPrimary, token) &&
            ConvertStringSidToSidW(L"S-1-16-4096", &low.Label.Sid) &&
            SetTokenInformation(*token, TokenIntegrityLevel, &low,
                                (DWORD)sizeof low + GetLengthSid(low.Label.Sid))) ||
           complain_of_last_error(L"cannot make a low-integrity token", L"");
}

bool job_create(Job *job, const Request *request)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    JOBOBJECT_BASIC_LIMIT_INFORMATION *basic = &limits.BasicLimitInformation;
    /* No flag allows breakaway. The second keeps a crash from waiting in a dialog. */
    basic->LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    if (request->memory_mb > 0) {
        basic->LimitFlags |= JOB_OBJECT_LIMIT_JOB_MEMORY;
        limits.JobMemoryLimit = min(request->memory_mb, MAXDWORD) * MB;
    }
    if (request->processes > 0) {
        basic->LimitFlags |= JOB_OBJECT_LIMIT_ACTIVE_PROCESS;
        basic->ActiveProcessLimit = (DWORD)min(request->processes, MAXDWORD);
    }
    job->object = CreateJobObjectW(NULL, NULL);
    if (job->object == NULL ||
        !SetInformationJobObject(job->object, JobObjectExtendedLimitInformation, &limits,
                                 sizeof limits)) {
        return complain_of_last_error(L"cannot make a Job Object", L"");
    }
    return make_low_token(&job->token);
}

/* Copies, because a list of handles to inherit may not hold one twice. */
static bool copy_streams(HANDLE streams[STREAMS])
{
    static const DWORD NAMES[STREAMS] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    HANDLE self = GetCurrentProcess();
    for (size_t i = 0; i < STREAMS; i++) {
        HANDLE stream = GetStdHandle(NAMES[i]);
        if (stream == NULL || stream == INVALID_HANDLE_VALUE) {
            stream = CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE,
                                 FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
        }
        if (stream == INVALID_HANDLE_VALUE ||
            !DuplicateHandle(self, stream, self, &streams[i], 0, TRUE, DUPLICATE_SAME_ACCESS)) {
            return false;
        }
    }
    return true;
}

/* The process is born in the job, so that a helper that dies leaves no suspended orphan. */
static LPPROC_THREAD_ATTRIBUTE_LIST make_attributes(HANDLE *job, HANDLE streams[STREAMS])
{
    SIZE_T size = 0;
    (void)InitializeProcThreadAttributeList(NULL, 2, 0, &size); /* fails, and gives the size */
    LPPROC_THREAD_ATTRIBUTE_LIST list = allocate(size);
    const bool made = InitializeProcThreadAttributeList(list, 2, 0, &size) &&
                      UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams,
                                                STREAMS * sizeof *streams, NULL, NULL) &&
                      UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, job,
                                                sizeof *job, NULL, NULL);
    return made ? list : NULL;
}

static bool start_suspended(const Job *job, const Request *request, const wchar_t *program,
                            wchar_t *environment, PROCESS_INFORMATION *process)
{
    HANDLE object = job->object;
    HANDLE streams[STREAMS];
    if (!copy_streams(streams)) {
        return false;
    }
    STARTUPINFOEXW startup = {.StartupInfo = {.cb = sizeof startup,
                                              .dwFlags = STARTF_USESTDHANDLES,
                                              .hStdInput = streams[0],
                                              .hStdOutput = streams[1],
                                              .hStdError = streams[2]},
                              .lpAttributeList = make_attributes(&object, streams)};
    const DWORD flags =
        CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
    return startup.lpAttributeList != NULL &&
           CreateProcessAsUserW(job->token, program, concatenate(request->command_line, L"", L""),
                                NULL, NULL, TRUE, flags, environment, request->directory,
                                &startup.StartupInfo, process);
}

static bool resume_in_job(const Job *job, const PROCESS_INFORMATION *process)
{
    BOOL inside = FALSE;
    if (IsProcessInJob(process->hProcess, job->object, &inside) && inside &&
        ResumeThread(process->hThread) != (DWORD)-1) {
        return true;
    }
    (void)TerminateProcess(process->hProcess, STATUS_HELPER_FAILED); /* it has run nothing */
    return complain(L"cannot start the command inside its Job Object", L"");
}

/* Linux keeps only the last 8 bits, which would make 256 a success. */
static int await_status(HANDLE process, ULONGLONG deadline_ms)
{
    const DWORD patience = deadline_ms == 0 ? INFINITE : (DWORD)min(deadline_ms, INFINITE);
    DWORD code = 0;
    if (WaitForSingleObject(process, patience) != WAIT_OBJECT_0 ||
        !GetExitCodeProcess(process, &code)) {
        return STATUS_DEADLINE;
    }
    if (code > MAX_STATUS) {
        wchar_t note[NOTE_SIZE];
        (void)swprintf(note, NOTE_SIZE, L"%lu (0x%08lX)", code, code);
        complain(L"the Windows exit code was", note);
    }
    return (int)min(code, MAX_STATUS);
}

static void empty_job(const Job *job)
{
    (void)TerminateJobObject(job->object, STATUS_HELPER_FAILED); /* else closing it does */
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION count;
    for (int round = 0; round < EMPTYING_ROUNDS; round++) {
        if (!QueryInformationJobObject(job->object, JobObjectBasicAccountingInformation, &count,
                                       sizeof count, NULL) ||
            count.ActiveProcesses == 0) {
            return;
        }
        Sleep(EMPTYING_PAUSE_MS);
    }
}

int job_run(const Job *job, const Request *request, const wchar_t *program)
{
    wchar_t *environment = lookup_environment(request);
    PROCESS_INFORMATION process;
    if (environment == NULL) {
        return STATUS_HELPER_FAILED;
    }
    if (!start_suspended(job, request, program, environment, &process)) {
        complain_of_last_error(L"cannot start", program);
        return STATUS_NOT_EXECUTABLE;
    }
    const int status = resume_in_job(job, &process)
                           ? await_status(process.hProcess, request->deadline_ms)
                           : STATUS_HELPER_FAILED;
    empty_job(job);
    return status;
}
