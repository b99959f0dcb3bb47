/* Words that name a host: URLs, [user@]host[:port] and [user@]host:path. */
#include "engine/config/address.h"
#include "engine/risk/call.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"

const char *scheme_port(const char *scheme)
{
    static const char *const PORTS[][2] = {
        {"http", "80"},      {"https", "443"},  {"ws", "80"},         {"wss", "443"},
        {"ssh", "22"},       {"sftp", "22"},    {"scp", "22"},        {"git", "9418"},
        {"rsync", "873"},    {"git+ssh", "22"}, {"git+https", "443"}, {"git+http", "80"},
        {"ftp", "21"},       {"ftps", "990"},   {"telnet", "23"},     {"smtp", "25"},
        {"smtps", "465"},    {"imap", "143"},   {"imaps", "993"},     {"pop3", "110"},
        {"pop3s", "995"},    {"ldap", "389"},   {"ldaps", "636"},     {"gopher", "70"},
        {"mqtt", "1883"},    {"smb", "445"},    {"socks4", "1080"},   {"socks5", "1080"},
        {"socks5h", "1080"},
    };
    for (size_t i = 0; scheme && i < COUNT_OF(PORTS); i++) {
        if (strcasecmp(PORTS[i][0], scheme) == 0) {
            return PORTS[i][1];
        }
    }
    return NULL;
}

static size_t scheme_length(const char *text)
{
    const size_t length = strspn(text, NAME_CHARACTERS "+");
    return str_starts_with(text + length, "://") ? length : 0;
}

static bool is_port(const char *text)
{
    int64_t number = 0;
    return str_to_number(text, &number) && number > 0 && number <= UINT16_MAX;
}

bool word_is_remote(const ShellWord *word)
{
    const size_t length = strcspn(word->text, ":/");
    return length && word->text[length] == ':';
}

void judge_host_name(Call *call, const char *host)
{
    call_raise(call, RISK_CAUTION, "uses the network");
    call_need(call, CAP_NET, host);
}

/* "host" or "host:port", or NULL when the authority is not plainly one host. */
static const char *read_authority(Arena *arena, const char *authority, const char *port)
{
    const char *at = strrchr(authority, '@');
    const char *host = at ? at + 1 : authority;
    size_t length = strspn(host, NAME_CHARACTERS);
    if (host[0] == '[') {
        length = 1 + strspn(host + 1, "0123456789abcdefABCDEF:.");
        length = host[length] == ']' ? length + 1 : 0;
    }
    if (!length || (host[length] && host[length] != ':') || strchr(authority, '\\')) {
        return NULL;
    }
    char *name = str_copy_n(arena, host, length);
    for (char *letter = name; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    port = host[length] && is_port(host + length + 1) ? host + length + 1 : port;
    return port ? str_format(arena, "%s:%s", name, port) : name;
}

static bool is_all_of_loopback(const char *host)
{
    Address address;
    return address_parse(host, &address) && address.port == ANY_PORT &&
           address_is_local(address.host) &&
           (address_includes("localhost", host) || str_starts_with(address.host, "127.") ||
            str_ends_with(address.host, ".localhost") ||
            !address.host[strspn(address.host, "0.:")]);
}

/* Every service of the machine's listens on its loopback, so no command requests all of that. */
static void need_address(Call *call, const char *host)
{
    call->loopback = is_all_of_loopback(host) ? host : NULL;
    if (call->loopback) {
        call_raise(call, RISK_CAUTION, "uses the network");
    } else {
        judge_host_name(call, host);
    }
}

void judge_url(Call *call, const ShellWord *word, const char *default_scheme)
{
    Arena *arena = call->job->arena;
    const size_t length = scheme_length(word->text);
    const char *scheme = length ? str_copy_n(arena, word->text, length) : default_scheme;
    const size_t start = length ? length + strlen("://") : 0;
    const size_t end = start + strcspn(word->text + start, "/?#");
    /* A glob that matches no file is passed as written, and an address matches none. */
    const bool certain = word->kind == WORD_LITERAL || word->kind == WORD_GLOB ||
                         (end < word->known_length && !word->may_split);
    if (certain && length && strcasecmp(scheme, "file") == 0) {
        judge_path(call, ROLE_READ, word_after(arena, word, end));
        return;
    }
    const char *authority = str_copy_n(arena, word->text + start, end - start);
    const char *port = scheme || !call->server ? scheme_port(scheme) : call->server->port;
    const char *host = certain ? read_authority(arena, authority, port) : NULL;
    need_address(call, host ? host : "all");
    const char *path = word->text + end;
    const char *name = path_name(str_copy_n(arena, path, strcspn(path, "?#")));
    if (name[0] && name[0] != '/') {
        strings_push(arena, &call->fetched_names, name);
    }
}

void judge_port(Call *call, const ShellWord *word)
{
    CapSet *needs = &call->part.needs;
    Capability *last = needs->count ? &needs->items[needs->count - 1] : NULL;
    if (word->kind != WORD_LITERAL || !is_port(word->text)) {
        return;
    }
    if (call->loopback) {
        judge_host_name(call, str_format(call->job->arena, "%s:%s", call->loopback, word->text));
    } else if (last && last->kind == CAP_NET && !strchr(last->value, ':') &&
               !str_equal(last->value, "all")) {
        last->value = str_format(call->job->arena, "%s:%s", last->value, word->text);
    }
}
