/* Every verb but `run`. */
#include "backends/e2b/helper/control.h"
#include "backends/e2b/helper/envd.h"
#include "backends/e2b/helper/scripts.h"
#include "backends/e2b/helper/task.h"
#include "engine/base/path.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

static const char *job_text(const Task *task, const char *key)
{
    const char *text = json_get_string(task->arena, task->job, key);
    return text ? text : "";
}

/* The record stays if the sandbox may have, so that `backend prune` finds it. */
static bool destroy(Task *task, Error *error)
{
    if (task->sandbox.id && !control_destroy(&task->service, &task->sandbox, error)) {
        return false;
    }
    task->sandbox = (Sandbox){0};
    return unlink(task->slot) == 0 || errno == ENOENT ||
           error_errno(error, "cannot remove %s", task->slot);
}

static bool upload_job(Task *task, Error *error)
{
    Service *service = &task->service;
    const Sandbox *sandbox = &task->sandbox;
    const char *command = path_join(task->arena, task->directory, COMMAND_FILE);
    return (envd_upload(service, sandbox, job_text(task, "outgoing"), REMOTE_ARCHIVE, error) &&
            envd_script(service, sandbox, job_text(task, "unpack"), NULL, error) &&
            envd_upload(service, sandbox, command, REMOTE_COMMAND, error)) ||
           error_prefix(error, "cannot copy the workspace to the sandbox");
}

/* Fails, and keeps the sandbox, only if E2B cannot say whether it is alive. Otherwise `unfit` is
 * NULL when it is ready for the command, or says why it is not. */
static bool reuse(Task *task, const Sandbox *wanted, const char **unfit, Error *error)
{
    Service *service = &task->service;
    Sandbox *kept = &task->sandbox;
    if (kept->busy || !str_equal(kept->origin, wanted->origin)) {
        *unfit = kept->busy ? "a run was killed in it" : "its template or service has changed";
        return true;
    }
    bool gone = false;
    if (!control_set_lifetime(service, kept, LEASE_S, &gone, error)) {
        *unfit = "it had expired";
        return gone;
    }
    const bool same_rules = str_equal(kept->rules, wanted->rules);
    kept->rules = wanted->rules;
    kept->busy = true;
    Error why;
    if (!slot_write(task->arena, task->slot, kept, &why) ||
        !(same_rules || control_set_rules(service, kept, wanted->rules, &why)) ||
        !upload_job(task, &why)) {
        *unfit = str_copy(task->arena, why.message);
    }
    return true;
}

static bool create(Task *task, const Sandbox *wanted, Error *error)
{
    task->sandbox = *wanted;
    const bool made = control_create(&task->service, job_text(task, "template"), wanted->rules,
                                     &task->sandbox, error);
    if (task->sandbox.token) {
        strings_push(task->arena, &task->secrets, task->sandbox.token);
    }
    if (made && slot_write(task->arena, task->slot, &task->sandbox, error)) {
        return upload_job(task, error);
    }
    Error also;
    if (!destroy(task, &also)) {
        strings_push(task->arena, &task->notes, str_copy(task->arena, also.message));
    }
    return false;
}

bool task_open(Task *task, Error *error)
{
    Arena *arena = task->arena;
    const Strings hosts = json_get_strings(arena, task->job, "hosts");
    const Sandbox wanted = {
        .origin = str_format(arena, "%s %s", task->service.api_url, job_text(task, "template")),
        .rules = control_rules(arena, &hosts),
        .busy = true,
    };
    if (task->sandbox.id && json_get_number(task->job, "idle_s") > 0) {
        const char *unfit = NULL;
        if (!reuse(task, &wanted, &unfit, error)) {
            return false;
        }
        if (!unfit) {
            return true;
        }
        strings_pushf(arena, &task->notes,
                      "the session's E2B sandbox was replaced, without what was "
                      "installed in it: %s",
                      unfit);
    }
    return destroy(task, error) && create(task, &wanted, error);
}

bool task_fetch(Task *task, Error *error)
{
    Service *service = &task->service;
    const Sandbox *sandbox = &task->sandbox;
    if (!sandbox->id) {
        return error_set(error, "the sandbox was destroyed");
    }
    const char *kill = script_kill(task->arena, json_get_number(task->job, "mark"));
    return (envd_script(service, sandbox, kill, NULL, error) ||
            error_prefix(error, "cannot kill what it left running")) &&
           (envd_script(service, sandbox, job_text(task, "pack"), NULL, error) ||
            error_prefix(error, "cannot pack the copy")) &&
           (envd_download(service, sandbox, REMOTE_ARCHIVE, job_text(task, "incoming"), error) ||
            error_prefix(error, "cannot download the copy"));
}

static bool tidy(Task *task, Error *error)
{
    const char *script = script_tidy(task->arena, json_get_number(task->job, "mark"));
    Text said = text_new(task->arena);
    int64_t killed = 0;
    if (!envd_script(&task->service, &task->sandbox, script, &said, error)) {
        return false;
    }
    if (str_to_number(str_trim(task->arena, text_string(&said)), &killed)) {
        strings_pushf(task->arena, &task->notes, "killed %" PRId64 " process%s left running",
                      killed, killed == 1 ? "" : "es");
    }
    return true;
}

bool task_close(Task *task, Error *error)
{
    const int64_t idle_s = json_get_number(task->job, "idle_s");
    if (!task->sandbox.id) {
        return true;
    }
    task->sandbox.busy = false;
    Error why;
    const bool tidied = tidy(task, &why);
    if (idle_s == 0) {
        return destroy(task, error);
    }
    if (tidied && control_set_lifetime(&task->service, &task->sandbox, idle_s, NULL, &why) &&
        slot_write(task->arena, task->slot, &task->sandbox, &why)) {
        return true;
    }
    strings_pushf(task->arena, &task->notes, "the E2B sandbox is not kept: %s", why.message);
    return destroy(task, error);
}

bool task_destroy(Task *task, Error *error)
{
    const char *id = task->sandbox.id;
    if (!destroy(task, error)) {
        return false;
    }
    if (id) {
        strings_pushf(task->arena, &task->notes, "destroyed the E2B sandbox %s", id);
    }
    return true;
}

bool task_abandon(Task *task, Error *error)
{
    return !task->sandbox.busy || destroy(task, error);
}

bool task_rescue(Task *task, Error *error)
{
    int lock = slot_lock(task->arena, task->slot, true);
    if (lock < 0) {
        return error_errno(error, "cannot lock %s", task->slot);
    }
    task->sandbox = slot_read(task->arena, task->slot);
    const bool abandoned = task_abandon(task, error);
    slot_unlock(task->arena, task->slot, &lock);
    return abandoned;
}
