/* The host and the token of GitHub's and GitLab's clients. */
#include "engine/base/file.h"
#include "engine/risk/implied_needs/credentials.h"

#include <string.h>

#define USUAL_HOST "github.com"

enum { LARGEST_HOSTS_FILE = 1024 * 1024 };

static const char *settings_file(const Call *call, const char *name)
{
    Arena *arena = call->job->arena;
    const char *own = call_variable(call, "GH_CONFIG_DIR");
    const char *base = call_variable(call, "XDG_CONFIG_HOME");
    base = base ? base : path_join(arena, call->job->places->host->home, ".config");
    return path_join(arena, own ? own : path_join(arena, base, "gh"), name);
}

/* The hosts that the owner has signed in to: the keys at the top of hosts.yml. */
static Strings signed_in_hosts(const Call *call)
{
    Arena *arena = call->job->arena;
    Text content = text_new(arena);
    Error unreadable;
    Strings hosts = {0};
    if (!file_read_text(settings_file(call, "hosts.yml"), LARGEST_HOSTS_FILE, &content,
                        &unreadable)) {
        return hosts;
    }
    const Strings lines = strings_split(arena, text_string(&content), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (!strchr(" \t#", line[0]) && strchr(line, ':')) {
            strings_push(arena, &hosts,
                         str_copy_n(arena, line, (size_t)(strrchr(line, ':') - line)));
        }
    }
    return hosts;
}

static bool is_cloud(const char *host)
{
    return str_equal(host, USUAL_HOST) || str_ends_with(host, ".ghe.com");
}

void gh_need_token(Call *call, const char *host)
{
    const bool cloud = is_cloud(host);
    if (!credentials_need_variable(call, cloud ? "GH_TOKEN" : "GH_ENTERPRISE_TOKEN") &&
        !credentials_need_variable(call, cloud ? "GITHUB_TOKEN" : "GITHUB_ENTERPRISE_TOKEN")) {
        credentials_need_file(call, settings_file(call, "hosts.yml"));
    }
    credentials_need_settings(call, settings_file(call, "config.yml"));
    credentials_need_variable(call, "GH_CONFIG_DIR");
}

/* Of a URL or HOST/OWNER/NAME. NULL for OWNER/NAME. */
static const char *repository_host(Arena *arena, const char *repository)
{
    GitAddress address;
    if (git_address_read(arena, repository, &address)) {
        return address.host;
    }
    const Strings pieces = strings_split(arena, repository, '/');
    return pieces.count == 3 ? pieces.items[0] : NULL;
}

static const char *remote_host(Call *call, const Strings *known)
{
    Arena *arena = call->job->arena;
    const GitSettings *settings = git_settings_of(call);
    Strings names = STRINGS(arena, "upstream", "github", "origin");
    const Strings all = git_settings_subsections(arena, settings, "remote", "url");
    strings_extend(arena, &names, &all);
    for (size_t i = 0; i < names.count; i++) {
        const char *url =
            git_settings_get(settings, str_format(arena, "remote.%s.url", names.items[i]));
        const char *host = url ? repository_host(arena, url) : NULL;
        if (host && (str_equal(host, USUAL_HOST) || strings_contain(known, host))) {
            return host;
        }
    }
    return NULL;
}

static const char *chosen_host(Call *call, const char *repository)
{
    const ShellWord *named = call_flag_value(call, "--hostname");
    const Strings known = signed_in_hosts(call);
    const char *host = repository ? repository_host(call->job->arena, repository) : NULL;
    host = named ? named->text : host;
    host = host ? host : call_variable(call, "GH_HOST");
    if (!host && !repository && !strings_contain(&call->command, "api")) {
        host = remote_host(call, &known);
    }
    if (!host) {
        return known.count == 1 ? known.items[0] : USUAL_HOST;
    }
    return host;
}

static void need_host(Call *call, const char *prefix, const char *host)
{
    Arena *arena = call->job->arena;
    const ShellWord url = shell_literal(arena, str_format(arena, "https://%s%s", prefix, host));
    judge_url(call, &url, "https");
}

/* These would print the token, or run what the owner or the project installed. */
static bool exposes_token(const Call *call)
{
    const char *group = call->command.items[1];
    if (str_equal(group, "auth")) {
        return !strings_contain(&call->command, "status") || call->part.level == RISK_DANGEROUS;
    }
    for (size_t i = 0; strings_contain(&call->command, "clone") && i < call->operands.count; i++) {
        if (call->operands.items[i].text[0] == '-') { /* git's own flags, after -- */
            return true;
        }
    }
    return str_equal(group, "extension") || str_equal(group, "alias") || str_equal(group, "config");
}

static bool reaches_code_host(Call *call)
{
    if (call->part.level == RISK_SAFE || call->command.count < 2) {
        return false;
    }
    if (exposes_token(call)) {
        credentials_refuse(call->job,
                           str_format(call->job->arena, "%s could show them or pass them on",
                                      strings_join(call->job->arena, &call->command, " ")));
    }
    return true;
}

/* It runs git, which signs in by its own means and has hooks. */
static void judge_git_inside(Call *call, const char *host)
{
    Arena *arena = call->job->arena;
    const bool checks_out = strings_contain(&call->command, "checkout");
    if (checks_out) {
        const ShellWord usual = shell_literal(arena, "@");
        judge_git_remote(call, &usual);
    } else if (strings_contain(&call->command, "clone") && !call->git_urls.count) {
        need_host(call, "", host);
    }
    git_note_use(call, STRINGS(arena, "git", checks_out ? "pull" : "status"));
    implied_by_git(call);
}

void implied_by_gh(Call *call)
{
    if (!reaches_code_host(call)) {
        return;
    }
    const ShellWord *flag = call_flag_value(call, "-R --repo");
    const char *repository = flag ? flag->text : call_variable(call, "GH_REPO");
    if (call->operands.count && str_starts_with(call->operands.items[0].text, "https://") &&
        !strings_contain(&call->command, "api")) {
        repository = call->operands.items[0].text;
    }
    const char *host = chosen_host(call, repository);
    need_host(call, is_cloud(host) ? "api." : "", host);
    if (strings_contain(&call->command, "api") && call->operands.count &&
        strstr(call->operands.items[0].text, "://")) {
        judge_url(call, call->operands.items, "https");
    }
    call_need_variable(call, "GH_HOST");
    call_need_variable(call, "GH_REPO");
    credentials_bind(call,
                     str_format(call->job->arena, "%s %s", host, repository ? repository : ""));
    gh_need_token(call, host);
    judge_git_inside(call, host);
}

void implied_by_glab(Call *call)
{
    if (reaches_code_host(call)) {
        judge_host_name(call, "all");
        credentials_bind(call, "gitlab");
        credentials_need_variable(call, "GITLAB_TOKEN");
    }
}
