/* The tokens in git's settings. A run sees them only when it is granted their file: to sign in, or
 * to change that file. */
#include "engine/caps/places_git.h"
#include "engine/risk/implied_needs/credentials.h"

#include <string.h>

/* These hold for every address, and the others for one that they mention. */
static bool applies_to(Arena *arena, const GitSetting *setting, const char *host, bool in_submodule)
{
    const Strings general = STRINGS(arena, "http.extraheader", "credential.helper", "*.proxy");
    const Strings addressed =
        STRINGS(arena, "remote.*url", "url.*", "http.*", "credential.*", "lfs.*");
    const bool is_addressed = globs_match(&addressed, setting->key) ||
                              (in_submodule && str_starts_with(setting->key, "submodule."));
    return globs_match(&general, setting->key) ||
           (is_addressed && (strcasestr(setting->key, host) || strcasestr(setting->value, host) ||
                             strstr(setting->key, "*.")));
}

static bool is_among(const GitSettings *settings, const GitSetting *setting)
{
    for (size_t i = 0; i < settings->count; i++) {
        if (str_equal(settings->items[i].key, setting->key) &&
            str_equal(settings->items[i].value, setting->value)) {
            return true;
        }
    }
    return false;
}

static GitTokenFiles token_files_of(Call *call)
{
    const Host *host = call->job->places->host;
    const Workspace found = git_repository_of(call);
    GitTokenFiles files = {0};
    git_tokens_of_owner(call->job->arena, host, &files);
    if (found.git_common && !strings_contain(&call->command, "clone")) {
        git_tokens_of_repository(call->job->arena, host, found.git_common, &files);
    }
    return files;
}

void git_tokens_need(Call *call, const char *host)
{
    const GitTokenFiles files = token_files_of(call);
    const bool enters_submodules = strings_contain(&call->command, "submodule") ||
                                   strings_contain(&call->command, "fetch") ||
                                   strings_contain(&call->command, "pull");
    for (size_t i = 0; i < files.count; i++) {
        const GitTokenFile *file = &files.items[i];
        const bool is_submodules = enters_submodules && strstr(file->path, "/modules/");
        for (size_t k = 0; k < file->settings.count; k++) {
            const GitSetting *setting = &file->settings.items[k];
            if (applies_to(call->job->arena, setting, host, enters_submodules) &&
                (is_submodules || is_among(git_settings_of(call), setting))) {
                credentials_need_file(call, file->path);
            }
        }
    }
}

void git_tokens_need_for_mail(Call *call)
{
    const GitTokenFiles files = token_files_of(call);
    for (size_t i = 0; i < files.count; i++) {
        for (size_t k = 0; k < files.items[i].settings.count; k++) {
            if (str_starts_with(files.items[i].settings.items[k].key, "sendemail.")) {
                call_need(call, CAP_READ, files.items[i].path);
            }
        }
    }
}

bool git_tokens_read_copy(Call *call, const char *path)
{
    Job *job = call->job;
    if (!places_is_git_token_file(job->places, path)) {
        return false;
    }
    const GitTokenFiles files = places_git_token_files(job->arena, job->places);
    const GitTokenFile *file = git_tokens_find(&files, path);
    const bool has_copy = file && places_may_copy_git_file(job->arena, job->places, file);
    job->reads_git_copy |= has_copy;
    return has_copy;
}

static bool may_print_settings(const GitUse *use)
{
    static const char *const PRINTING[] = {"config", "remote",  "var", "get",
                                           "list",   "get-url", NULL};
    const Strings *command = &use->command;
    return str_index(PRINTING, command->items[command->count - 1]) >= 0 ||
           strings_contain(&use->given, "--get-url") ||
           (strings_contain(command, "remote") && strings_contain(command, "show"));
}

/* What git itself prints is masked. What a filter or a file gets from it may be in another form. */
static bool could_pass_on(const Job *job, const Part *part)
{
    static const char *const PLAIN[] = {"git", "cd", "echo", "true", NULL};
    for (size_t i = 0; i < part->needs.count; i++) {
        const Capability *need = &part->needs.items[i];
        if (need->kind == CAP_WRITE &&
            (places_classify(job->places, need->value, true) == PLACE_WORKSPACE ||
             places_classify(job->places, need->value, true) == PLACE_PRIVATE)) {
            return true;
        }
    }
    return str_index(PLAIN, part->program) < 0 || part->certain_words < part->canonical.count;
}

const char *git_tokens_objection(Job *job)
{
    if (job->reads_git_copy) {
        return "it reads the file that holds them";
    }
    bool prints = false;
    for (size_t i = 0; i < job->git_uses.count; i++) {
        prints = prints || may_print_settings(&job->git_uses.items[i]);
    }
    for (size_t i = 0; i < job->analysis.parts.count; i++) {
        const Part *part = &job->analysis.parts.items[i];
        const char *why = sharing_objection(job, part, &(CapSet){0});
        if (why || (prints && could_pass_on(job, part))) {
            return why ? why : "it could pass on what git's settings hold";
        }
    }
    for (size_t i = 0; i < job->git_uses.count; i++) {
        const char *hook = git_project_hook(job, &job->git_uses.items[i]);
        if (hook) {
            return str_format(job->arena, "the hook %s is project code", path_name(hook));
        }
    }
    return NULL;
}

static bool opens_tokens(const Job *job, const Capability *need)
{
    if (need->kind != CAP_WRITE) {
        return false;
    }
    const GitTokenFiles *files = &job->places->git_tokens;
    for (size_t i = 0; str_ends_with(need->value, ".git/modules") && i < files->count; i++) {
        if (path_within(need->value, files->items[i].path)) {
            return true;
        }
    }
    return places_is_git_token_file(job->places, need->value);
}

void git_tokens_settle(Job *job)
{
    for (size_t i = 0; i < job->analysis.parts.count; i++) {
        Part *part = &job->analysis.parts.items[i];
        bool opens = false;
        for (size_t k = 0; !opens && k < part->needs.count; k++) {
            opens = opens_tokens(job, &part->needs.items[k]);
        }
        const char *why = opens && part->level < RISK_DANGEROUS ? git_tokens_objection(job) : NULL;
        if (why) {
            part->level = RISK_DANGEROUS;
            part->reason = str_format(
                job->arena, "opens the tokens in git's settings to the whole line, and %s", why);
        }
    }
}
