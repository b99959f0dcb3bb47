/* What git needs to sign in to the remotes that its words led to. */
#include "engine/base/file.h"
#include "engine/risk/implied_needs/credentials.h"

#include <fnmatch.h>
#include <string.h>

enum { LARGEST_STORE = 1024 * 1024 };

static const char *in_home(const Call *call, const char *path)
{
    return path_expand_home(call->job->arena, call->job->places->host->home, path);
}

static bool need_agent(Call *call, const SshRoute *route)
{
    const Strings *environment = &call->job->places->host->environment;
    const char *socket =
        route->agent ? route->agent : environment_get(environment, "SSH_AUTH_SOCK");
    return socket && credentials_need_socket(call, socket) &&
           (route->agent || credentials_need_variable(call, "SSH_AUTH_SOCK"));
}

static void need_ssh(Call *call, const GitAddress *address)
{
    Arena *arena = call->job->arena;
    const SshRoute route = git_ssh_route(call, address);
    const bool has_agent = need_agent(call, &route);
    credentials_need_variable(call, "GIT_SSH_COMMAND");
    for (size_t i = 0; i < route.files.count; i++) {
        credentials_need_settings(call, route.files.items[i]);
    }
    for (size_t i = 0; i < route.known_hosts.count; i++) {
        credentials_need_settings(call, route.known_hosts.items[i]);
    }
    for (size_t i = 0; i < route.identities.count; i++) {
        const char *key = route.identities.items[i];
        /* With IdentitiesOnly, the public half tells ssh which of the agent's keys to use. */
        credentials_need_settings(
            call, str_ends_with(key, ".pub") ? key : str_format(arena, "%s.pub", key));
        if (!has_agent && !str_ends_with(key, ".pub") && credentials_need_file(call, key)) {
            call_raise(call, RISK_DANGEROUS, "needs a private key, since no SSH agent is running");
        }
    }
}

/* A public repository on another host should not ask for the store. */
static void need_store(Call *call, const char *path, const char *host)
{
    Text content = text_new(call->job->arena);
    Error unreadable;
    if (file_read(path, LARGEST_STORE, &content, &unreadable) &&
        strcasestr(text_string(&content), host)) {
        credentials_need_file(call, path);
    }
}

static const char *helper_option(const Call *call, const Strings *words, const char *name)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *rest =
            str_starts_with(words->items[i], name) ? words->items[i] + strlen(name) : NULL;
        if (rest && (*rest == '=' || i + 1 < words->count)) {
            return in_home(call, *rest == '=' ? rest + 1 : words->items[i + 1]);
        }
    }
    return NULL;
}

static const char *xdg_path(const Call *call, const char *variable, const char *usual,
                            const char *name)
{
    const char *base = call_variable(call, variable);
    return path_join(call->job->arena, base ? base : in_home(call, usual), name);
}

static void need_cache(Call *call, const char *chosen)
{
    if (chosen) {
        credentials_need_socket(call, chosen);
    } else if (!credentials_need_socket(call, in_home(call, "~/.git-credential-cache/socket")) &&
               credentials_need_socket(
                   call, xdg_path(call, "XDG_CACHE_HOME", "~/.cache", "git/credential/socket"))) {
        credentials_need_variable(call, "XDG_CACHE_HOME");
    }
}

static void need_helper(Call *call, const char *helper, const char *host)
{
    const Strings words = ssh_config_words(call->job->arena, helper);
    const char *name = words.count ? words.items[0] : "";
    const char *file = helper_option(call, &words, "--file");
    if (str_equal(name, "store") && file) {
        need_store(call, file, host);
    } else if (str_equal(name, "store")) {
        need_store(call, in_home(call, "~/.git-credentials"), host);
        need_store(call, xdg_path(call, "XDG_CONFIG_HOME", "~/.config", "git/credentials"), host);
    } else if (str_equal(name, "cache")) {
        need_cache(call, helper_option(call, &words, "--socket"));
    } else if (strstr(helper, "gh auth git-credential")) {
        gh_need_token(call, host);
    }
}

static bool is_helper_for(Arena *arena, const char *key, const char *host)
{
    const char *context = git_key_subsection(arena, key, "credential", "helper");
    GitAddress address = {.host = context};
    if (context && strstr(context, "://") && !git_address_read(arena, context, &address)) {
        return false;
    }
    return context ? fnmatch(address.host, host, FNM_CASEFOLD) == 0
                   : str_equal(key, "credential.helper");
}

static void need_http(Call *call, const char *host)
{
    Arena *arena = call->job->arena;
    const GitSettings *settings = git_settings_of(call);
    Strings helpers = {0};
    for (size_t i = 0; i < settings->count; i++) {
        const GitSetting *setting = &settings->items[i];
        if (is_helper_for(arena, setting->key, host)) {
            helpers.count = *setting->value ? helpers.count : 0; /* an empty one starts afresh */
            strings_push(arena, &helpers, setting->value);
        }
    }
    for (size_t i = 0; i < helpers.count; i++) {
        need_helper(call, helpers.items[i], host);
    }
    need_store(call, in_home(call, "~/.netrc"), host);
    git_tokens_need(call, host);
}

/* Large files travel over HTTPS, even for an SSH remote. */
static void judge_lfs(Call *call)
{
    Arena *arena = call->job->arena;
    const ShellWord usual = shell_literal(arena, "@");
    const Words operands = call->operands;
    const bool names_remote = operands.count > 1 && !strings_contain(&call->given, "lock") &&
                              !strings_contain(&call->given, "unlock");
    judge_git_remote(call, names_remote ? &operands.items[1] : &usual);
    const Workspace found = git_repository_of(call);
    const GitSettings shared =
        git_config_file_read(arena, path_join(arena, found.root, ".lfsconfig"));
    const char *url = git_settings_get(git_settings_of(call), "lfs.url");
    url = url ? url : git_settings_get(&shared, "lfs.url");
    GitAddress address;
    if (!url && call->git_urls.count &&
        git_address_read(arena, call->git_urls.items[0], &address) &&
        str_equal(address.scheme, "ssh")) {
        url = str_format(arena, "https://%s/", address.host);
    }
    if (url) {
        const ShellWord server = shell_literal(arena, url);
        judge_git_remote(call, &server);
    }
}

/* A computed word could be --force or +main. The current branch's name is the usual one. */
static void judge_computed_push(Call *call)
{
    static const char *const BRANCH[] = {"$(git branch --show-current)",
                                         "$(git rev-parse --abbrev-ref HEAD)", NULL};
    for (size_t i = 0; i < call->operands.count; i++) {
        const ShellWord *word = &call->operands.items[i];
        if (word->kind != WORD_LITERAL && str_index(BRANCH, word->text) < 0) {
            call_raise(call, RISK_DANGEROUS, "has a computed word, which could force the push");
        }
        call->scope.exact_only |= word->kind != WORD_LITERAL;
    }
}

static bool transfers_large_files(const Call *call)
{
    static const char *const VERBS[] = {"pull", "fetch",  "push",  "clone",
                                        "lock", "unlock", "locks", NULL};
    return strings_contain(&call->command, "lfs") && call->operands.count &&
           str_index(VERBS, call->operands.items[0].text) >= 0;
}

void implied_by_git(Call *call)
{
    if (strings_contain(&call->command, "send-email")) {
        git_tokens_need_for_mail(call);
    }
    if (transfers_large_files(call)) {
        judge_lfs(call);
    }
    if (!strings_contain(&call->command, "clone") &&
        (strings_contain(&call->given, "--recurse-submodules") ||
         (strings_contain(&call->command, "submodule") &&
          strings_contain(&call->command, "update")))) {
        judge_git_submodules(call);
    }
    for (size_t i = 0; i < call->git_urls.count; i++) {
        GitAddress address;
        if (!git_address_read(call->job->arena, call->git_urls.items[i], &address)) {
            continue;
        }
        credentials_bind(call, call->git_urls.items[i]);
        if (str_equal(address.scheme, "ssh")) {
            need_ssh(call, &address);
        } else if (str_starts_with(address.scheme, "http")) {
            need_http(call, address.host);
        }
    }
    if (call->part.credentials.count && strings_contain(&call->command, "push")) {
        judge_computed_push(call);
    }
}
