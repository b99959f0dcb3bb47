#include "engine/risk/implied_needs/credentials.h"

#include "engine/base/escape.h"

#include <sys/stat.h>

static bool need_path(Call *call, CapKind kind, const char *path)
{
    struct stat status;
    if (path[0] != '/' || stat(path, &status) != 0 ||
        !(kind == CAP_SOCKET ? S_ISSOCK(status.st_mode) : S_ISREG(status.st_mode))) {
        return false;
    }
    const char *resolved = job_resolve(call->job, path);
    const Place place = places_classify(call->job->places, resolved, false);
    if (place >= PLACE_DENIED) {
        return false; /* the remote may not need it, so the line is not refused for it */
    }
    if (kind == CAP_SOCKET || place != PLACE_AMBIENT) {
        capset_add(call->job->arena, &call->part.credentials, kind, resolved);
    }
    return true;
}

bool credentials_need_file(Call *call, const char *path)
{
    return need_path(call, CAP_READ, path);
}

bool credentials_need_socket(Call *call, const char *path)
{
    return need_path(call, CAP_SOCKET, path);
}

bool credentials_need_variable(Call *call, const char *name)
{
    const char *value = environment_get(&call->job->places->host->environment, name);
    if (value && *value && job_withholds(call->job, name)) {
        capset_add(call->job->arena, &call->part.credentials, CAP_ENV, name);
    }
    return value && *value;
}

void credentials_need_settings(Call *call, const char *path)
{
    Job *job = call->job;
    if (credentials_need_file(call, path)) {
        capset_add(job->arena, &job->settings, CAP_READ, job_resolve(job, path));
    }
}

void credentials_bind(Call *call, const char *remote)
{
    strings_push_unique(call->job->arena, &call->job->remotes, remote);
}

void credentials_refuse(Job *job, const char *why)
{
    job->objection = job->objection ? job->objection : why;
}

static const char *as_flags(const Job *job, const CapSet *credentials)
{
    Strings words = {0};
    for (size_t i = 0; i < credentials->count; i++) {
        const Capability *need = &credentials->items[i];
        strings_push(job->arena, &words,
                     str_format(job->arena, "--%s", CAP_KIND_NAMES[need->kind]));
        strings_push(job->arena, &words, need->value);
    }
    return escape_shell_words(job->arena, &words);
}

static const char *find_objection(Job *job, const CapSet *credentials)
{
    const char *why = job->objection;
    for (size_t i = 0; !why && i < job->analysis.parts.count; i++) {
        why = sharing_objection(job, &job->analysis.parts.items[i], credentials);
    }
    for (size_t i = 0; !why && i < job->git_uses.count; i++) {
        why = git_objection(job, &job->git_uses.items[i]);
    }
    for (size_t i = 0; !why && i < credentials->count; i++) {
        if (credentials->items[i].kind == CAP_READ &&
            places_is_git_token_file(job->places, credentials->items[i].value)) {
            why = git_tokens_objection(job);
        }
    }
    if (why) {
        return str_format(job->arena, "%s. Run the command that needs them alone, as it is", why);
    }
    for (size_t i = 0; i < job->git_uses.count; i++) {
        const char *hook = git_project_hook(job, &job->git_uses.items[i]);
        if (hook) {
            return str_format(job->arena,
                              "the hook %s is project code. Run the step that starts it alone "
                              "(commit, then push; fetch, then merge), or request them with %s",
                              path_abbreviate_home(job->arena, job->places->host->home, hook),
                              as_flags(job, credentials));
        }
    }
    return NULL;
}

static void withhold(Job *job, const char *why)
{
    job->analysis.notice = str_format(job->arena, "this line gets no credentials, because %s", why);
    for (size_t i = 0; i < job->analysis.parts.count; i++) {
        Part *part = &job->analysis.parts.items[i];
        if (part->credentials.count) {
            part->reason = str_format(job->arena, "%s; %s", part->reason, job->analysis.notice);
            part->credentials = (CapSet){0};
        }
    }
}

static void hand_over(Job *job, const CapSet *credentials)
{
    Arena *arena = job->arena;
    job->analysis.credentials = *credentials;
    job->analysis.settings = job->settings;
    for (size_t i = 0; i < job->analysis.parts.count; i++) {
        Part *part = &job->analysis.parts.items[i];
        part->remotes = job->remotes;
        if (part->credentials.count) {
            capset_add_all(arena, &part->needs, &part->credentials);
            part->reason = str_format(arena, "%s, with your credentials", part->reason);
        }
    }
}

void credentials_settle(Job *job)
{
    CapSet credentials = {0};
    for (size_t i = 0; job->remotes.count && i < job->analysis.parts.count; i++) {
        capset_add_all(job->arena, &credentials, &job->analysis.parts.items[i].credentials);
    }
    if (!credentials.count) {
        return;
    }
    const char *why =
        job->places->remote ? "it runs on a remote backend" : find_objection(job, &credentials);
    if (why) {
        withhold(job, why);
    } else {
        hand_over(job, &credentials);
    }
}
