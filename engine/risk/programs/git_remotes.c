/* From a remote's name to the hosts or paths that git will reach. */
#include "engine/risk/implied_needs/credentials.h"

#include <string.h>

const GitSettings *git_settings_of(Call *call)
{
    if (!call->git_settings) {
        const Workspace found = git_repository_of(call);
        GitSettings *settings = ARENA_NEW(call->job->arena, GitSettings);
        *settings = git_config_read_effective(call->job->arena, call->job->places->host, &found);
        call->git_settings = settings;
    }
    return call->git_settings;
}

static const char *setting(Call *call, const char *section, const char *name, const char *key)
{
    return git_settings_get(git_settings_of(call),
                            str_format(call->job->arena, "%s.%s.%s", section, name, key));
}

static bool pushes(const Call *call)
{
    return strings_contain(&call->command, "push") ||
           (strings_contain(&call->command, "lfs") && strings_contain(&call->given, "push"));
}

bool git_address_read(Arena *arena, const char *url, GitAddress *address)
{
    const size_t length = strcspn(url, ":/");
    if (!length || url[length] != ':' || str_starts_with(url, "file://")) {
        return false;
    }
    const bool has_scheme = str_starts_with(url + length, "://");
    const char *scheme = has_scheme ? str_copy_n(arena, url, length) : "ssh";
    const char *start = has_scheme ? url + length + strlen("://") : url;
    char *host = str_copy_n(arena, start, strcspn(start, "/"));
    const size_t user = strcspn(host, has_scheme ? "@" : "@:");
    host = host[user] == '@' ? (has_scheme ? strrchr(host, '@') : host + user) + 1 : host;
    char *colon = strchr(host + (host[0] == '[' ? strcspn(host, "]") : 0), ':');
    if (colon) {
        *colon = '\0';
    }
    *address = (GitAddress){strstr(scheme, "ssh") ? "ssh" : scheme, host,
                            has_scheme && colon && colon[1] ? colon + 1 : NULL};
    return true;
}

SshRoute git_ssh_route(Call *call, const GitAddress *address)
{
    const Host *host = call->job->places->host;
    const char *command = environment_get(&host->environment, "GIT_SSH_COMMAND");
    command = command ? command : git_settings_get(git_settings_of(call), "core.sshcommand");
    return ssh_config_route(call->job->arena, host, command, address->host, address->port);
}

/* By the longest url.BASE.<key> that it starts with. NULL when there is none. */
static const char *rewrite(Call *call, const char *url, const char *key)
{
    Arena *arena = call->job->arena;
    const GitSettings *settings = git_settings_of(call);
    const char *rewritten = NULL;
    size_t longest = 0;
    for (size_t i = 0; i < settings->count; i++) {
        const GitSetting *entry = &settings->items[i];
        const char *base = git_key_subsection(arena, entry->key, "url", key);
        if (base && str_starts_with(url, entry->value) && strlen(entry->value) > longest) {
            longest = strlen(entry->value);
            rewritten = str_format(arena, "%s%s", base, url + longest);
        }
    }
    return rewritten;
}

static void judge_address(Call *call, const char *written, bool for_pushing)
{
    Arena *arena = call->job->arena;
    const char *url = for_pushing ? rewrite(call, written, "pushinsteadof") : NULL;
    url = url ? url : rewrite(call, written, "insteadof");
    url = git_without_logins(arena, url ? url : written); /* it is shown, and stored */
    const size_t first = strcspn(url, ":[/");
    if (str_starts_with(url + first, "::")) {
        call_runs_code(call, RISK_UNKNOWN, "runs a remote helper");
    }
    GitAddress address;
    if (!git_address_read(arena, url, &address)) {
        const size_t skipped = str_starts_with(url, "file://") ? strlen("file://") : 0;
        const char *home = call->job->places->host->home;
        const ShellWord path = shell_literal(arena, path_expand_home(arena, home, url + skipped));
        judge_path(call, pushes(call) ? ROLE_WRITE : ROLE_KEY, &path);
        if (!str_equal(url, ".")) {
            credentials_refuse(call->job, "a local remote runs its own hooks");
        }
        return;
    }
    ShellWord reached = shell_literal(arena, url);
    if (str_equal(address.scheme, "ssh")) {
        const SshRoute route = git_ssh_route(call, &address);
        const bool is_bare_ipv6 = strchr(route.host, ':') && route.host[0] != '[';
        reached = shell_literal(
            arena, str_format(arena, is_bare_ipv6 ? "[%s]:%s" : "%s:%s", route.host, route.port));
    }
    judge_url(call, &reached, "ssh");
    strings_push_unique(arena, &call->git_urls, url);
}

static void judge_unknown_remote(Call *call)
{
    judge_host_name(call, "all");
    credentials_refuse(call->job, "a remote is not known before it runs");
}

static void judge_named(Call *call, const char *name)
{
    Arena *arena = call->job->arena;
    const GitSettings *settings = git_settings_of(call);
    const bool has_own = pushes(call) && setting(call, "remote", name, "pushurl");
    Strings urls = git_settings_all(
        arena, settings, str_format(arena, "remote.%s.%s", name, has_own ? "pushurl" : "url"));
    if (!urls.count && !strpbrk(name, "./:")) {
        judge_unknown_remote(call);
    } else if (!urls.count) {
        judge_address(call, name, pushes(call));
    }
    for (size_t i = 0; i < urls.count && (i == 0 || pushes(call)); i++) {
        judge_address(call, urls.items[i], pushes(call) && !has_own);
    }
    const char *refspec = setting(call, "remote", name, "push");
    const char *mirror = setting(call, "remote", name, "mirror");
    if (pushes(call) &&
        ((refspec && refspec[0] == '+') || (mirror && !str_equal(mirror, "false")))) {
        call_raise(call, RISK_DANGEROUS, "overwrites remote history, as the remote is set to");
    }
    if (setting(call, "remote", name, "vcs")) {
        call_runs_code(call, RISK_UNKNOWN, "runs a remote helper");
    }
}

static const char *default_remote(Call *call)
{
    Arena *arena = call->job->arena;
    const Workspace found = git_repository_of(call);
    const char *branch = git_current_branch(arena, &found);
    const char *remote = NULL;
    if (pushes(call)) {
        remote = branch ? setting(call, "branch", branch, "pushremote") : NULL;
        remote = remote ? remote : git_settings_get(git_settings_of(call), "remote.pushdefault");
    }
    if (!remote && branch) {
        remote = setting(call, "branch", branch, "remote");
    }
    const Strings all = git_settings_subsections(arena, git_settings_of(call), "remote", "url");
    if (!remote && all.count == 1) {
        remote = all.items[0];
    }
    return remote ? remote : "origin";
}

static Strings remotes_meant(Call *call, const char *word)
{
    Arena *arena = call->job->arena;
    const GitSettings *settings = git_settings_of(call);
    if (!str_equal(word, "@")) {
        const Strings group =
            git_settings_all(arena, settings, str_format(arena, "remotes.%s", word));
        return group.count && !pushes(call)
                   ? strings_split(arena, strings_join(arena, &group, " "), ' ')
                   : STRINGS(arena, word);
    }
    const bool takes_all =
        (strings_contain(&call->command, "remote") && strings_contain(&call->command, "update")) ||
        (!pushes(call) && strings_contain(&call->given, "--all"));
    const Strings all = git_settings_subsections(arena, settings, "remote", "url");
    return takes_all && all.count ? all : STRINGS(arena, default_remote(call));
}

void judge_git_remote(Call *call, const ShellWord *word)
{
    call->git_remote = word->kind == WORD_LITERAL ? word->text : NULL;
    if (word->kind != WORD_LITERAL) {
        if (word_is_remote(word) || (word->kind == WORD_COMPUTED && !word->known_length)) {
            judge_url(call, word, "ssh");
        } else {
            judge_path(call, pushes(call) ? ROLE_WRITE : ROLE_KEY, word);
        }
        if (strstr(word->text, "::")) {
            call_runs_code(call, RISK_UNKNOWN, "runs a remote helper");
        }
        credentials_refuse(call->job, "a remote is not known before it runs");
    } else if (!strings_contain(&call->command, "clone")) {
        const Strings names = remotes_meant(call, word->text);
        for (size_t i = 0; i < names.count; i++) {
            judge_named(call, names.items[i]);
        }
    } else if (word_is_remote(word) || strings_contain(&call->command, "git")) {
        judge_address(call, word->text, false); /* a code host's client also takes OWNER/NAME */
    }
}

void judge_git_submodules(Call *call)
{
    Arena *arena = call->job->arena;
    const Workspace found = git_repository_of(call);
    const GitSettings listed =
        git_config_file_read(arena, path_join(arena, found.root, ".gitmodules"));
    const Strings names = git_settings_subsections(arena, &listed, "submodule", "url");
    for (size_t i = 0; i < names.count; i++) {
        const char *key = str_format(arena, "submodule.%s.url", names.items[i]);
        const char *url = git_settings_get(git_settings_of(call), key);
        url = url ? url : git_settings_get(&listed, key);
        if (!str_starts_with(url, "./") && !str_starts_with(url, "../")) {
            judge_address(call, url, false);
        } else if (setting(call, "remote", default_remote(call), "url")) {
            judge_named(call, default_remote(call));
        } else {
            judge_address(call, path_join(arena, found.root, url), false);
        }
    }
}
