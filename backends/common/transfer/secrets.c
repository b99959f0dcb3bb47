/* What a remote copy leaves out besides the workspace's secret files: a local sandbox may read a
 * key that git tracks, or that lies in a dependency. Another machine may not. */
#include "backends/common/transfer/parts.h"
#include "engine/base/path.h"
#include "engine/formats/token.h"

#include <string.h>

bool secret_by_name(const char *name)
{
    static const char *const NAMES[] = {
        ".ssh",   ".gnupg",           ".aws",     ".azure",     ".kube",
        ".netrc", ".git-credentials", ".pypirc",  ".pgpass",    ".vault-token",
        "id_rsa", "id_dsa",           "id_ecdsa", "id_ed25519", NULL};
    return str_index(NAMES, name) >= 0;
}

static bool contains(const char *bytes, size_t length, const char *word)
{
    return memmem(bytes, length, word, strlen(word)) != NULL;
}

bool secret_by_content(const char *name, const char *start, size_t length)
{
    static const char ARMOUR[] = "-----BEGIN ";
    if (str_equal(name, ".npmrc") || str_equal(name, ".yarnrc.yml")) {
        return contains(start, length, "_auth") || contains(start, length, "_password") ||
               contains(start, length, "npmAuth");
    }
    /* Source code that only mentions a key does not begin like one. */
    const bool armoured = length > strlen(ARMOUR) && memcmp(start, ARMOUR, strlen(ARMOUR)) == 0;
    if (armoured || str_ends_with(name, ".pem") || str_ends_with(name, ".key") ||
        str_ends_with(name, ".json")) {
        return contains(start, length, "PRIVATE KEY-----") ||
               contains(start, length, "PRIVATE KEY BLOCK-----");
    }
    return false;
}

bool secret_may_be_in_git_config(const char *path)
{
    const char *name = path_name(path);
    return (str_equal(name, "config") || str_equal(name, "config.worktree")) &&
           strstr(path, ".git/");
}

static bool may_hold_password(const char *line)
{
    static const char *const WORDS[] = {"extraheader", "pass", "token", "secret", "helper", "key"};
    line += strspn(line, " \t");
    /* A header names a branch or a remote, but a setting can follow it on the same line. */
    const char *setting = *line == '[' && strchr(line, ']') ? strchr(line, ']') : line;
    const char *value = setting + strcspn(setting, "=");
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        const char *found = strcasestr(setting, WORDS[i]);
        if (found && found < value) {
            return true;
        }
    }
    return false;
}

/* Over ssh, a user's name without a password is no secret, and is needed. */
static void add_without_userinfo(Text *scrubbed, const char *line)
{
    for (Slice login; (login = token_url_userinfo(line)).start;) {
        text_add_bytes(scrubbed, line, (size_t)(login.start - line));
        const bool is_account =
            str_ends_with(text_string(scrubbed), "ssh://") && !token_password(login).start;
        line = login.start + (is_account ? 0 : login.length + 1);
    }
    text_add(scrubbed, line);
}

/* Stricter than the copy that a local run gets (git_tokens.h): a doubtful setting goes too. */
Text secret_scrub_git_config(Arena *arena, const Text *config)
{
    Text scrubbed = text_new(arena);
    bool continued = false;
    for (const char *rest = text_string(config); *rest;) {
        size_t length = strcspn(rest, "\n");
        length += rest[length] == '\n';
        const char *line = str_copy_n(arena, rest, length);
        rest += length;
        const bool dropped = continued || may_hold_password(line);
        continued = dropped && (str_ends_with(line, "\\\n") || str_ends_with(line, "\\\r\n"));
        if (!dropped) {
            add_without_userinfo(&scrubbed, line);
        }
    }
    return scrubbed;
}
