/* Follows downloads and secrets through the files that a line writes and then reads. */
#include "engine/risk/call.h"

/* Each path that is read is compared with all of them. */
enum { MOST_TAINTED_FILES = 64 };

void taint_read(Call *call, Role role, const char *path)
{
    const Job *job = call->job;
    for (size_t i = 0; role != ROLE_LIST && i < job->tainted.count; i++) {
        const TaintedFile *file = &job->tainted.items[i];
        /* A downloaded tree, such as a clone, is project code like any other. */
        call->reads_download |= file->taint.download && str_equal(file->path, path);
        call->reads_secret |=
            file->taint.secret && role != ROLE_KEY && path_within(file->path, path);
    }
}

void taint_read_tree(Call *call, const char *path)
{
    const Job *job = call->job;
    for (size_t i = 0; i < job->tainted.count; i++) {
        const TaintedFile *file = &job->tainted.items[i];
        call->reads_secret |= file->taint.secret && path_within(path, file->path);
    }
    const Strings *sensitive = &job->places->sensitive;
    const bool outside = !path_within(job->places->workspace.root, path);
    for (size_t i = 0; outside && i < sensitive->count; i++) {
        call->reads_secret |= path_within(path, sensitive->items[i]);
    }
}

static void remember(Job *job, const char *path, Taint taint)
{
    if (job->tainted.count < MOST_TAINTED_FILES) {
        VECTOR_PUSH(job->arena, &job->tainted, (TaintedFile){path, taint});
    }
}

void taint_targets(const Call *call, Taint taint)
{
    for (size_t i = 0; (taint.download || taint.secret) && i < call->targets.count; i++) {
        remember(call->job, call->targets.items[i].path, taint);
    }
}

/* wget and curl -O name the file after the address. */
static void remember_fetched(Call *call)
{
    Job *job = call->job;
    const Strings *directories = &call->scope.directories;
    for (size_t i = 0; i < call->fetched_names.count && i < MOST_TAINTED_FILES; i++) {
        for (size_t k = 0; k < directories->count; k++) {
            const char *path =
                path_join(job->arena, directories->items[k], call->fetched_names.items[i]);
            remember(job, job_resolve(job, path), (Taint){.download = true});
        }
    }
}

Taint taint_spread(Call *call)
{
    const Scope *scope = &call->scope;
    const Taint own = {call->reads_download || capset_has_kind(&call->part.needs, CAP_NET),
                       call->reads_secret};
    const Taint written = {own.download || scope->input.download || scope->substituted.download,
                           own.secret || scope->input.secret || scope->substituted.secret};
    taint_targets(call, written);
    if (call->part.writes_workspace && !call->part.runs_code) {
        remember_fetched(call);
    }
    return own;
}
