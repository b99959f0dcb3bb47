#include "engine/foreign/ssh_config.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/path_glob.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { LARGEST_FILE = 1024 * 1024, MOST_FILES = 64, MOST_JUMPS = 4 };

typedef struct {
    Arena *arena;
    const char *home;
    const char *name;
    const char *chosen_file; /* by -F */
    const char *jump;
    SshRoute route;
} Search;

Strings ssh_config_words(Arena *arena, const char *line)
{
    Strings words = {0};
    while (*(line += strspn(line, " \t\r"))) {
        Text word = text_new(arena);
        for (char quote = 0; *line && (quote || !strchr(" \t\r", *line)); line++) {
            if (*line == quote) {
                quote = 0;
            } else if (!quote && (*line == '"' || *line == '\'')) {
                quote = *line;
            } else {
                text_add_char(&word, *line);
            }
        }
        strings_push(arena, &words, text_string(&word));
    }
    return words;
}

/* ssh goes by the account's home directory, whatever HOME says. The file is read directly, since a
 * static program cannot load the system's name services. */
static const char *ssh_home(Arena *arena, const Host *host)
{
    Text accounts = text_new(arena);
    Error unreadable;
    if (!file_read("/etc/passwd", LARGEST_FILE, &accounts, &unreadable)) {
        return host->home;
    }
    const char *own = str_format(arena, "*:*:%u:*:*:/*:*", getuid());
    const Strings lines = strings_split(arena, text_string(&accounts), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        if (fnmatch(own, lines.items[i], 0) == 0) {
            char *line = str_copy(arena, lines.items[i]);
            *strrchr(line, ':') = '\0';
            const char *home = strrchr(line, ':') + 1;
            return file_is_directory(path_join(arena, home, ".ssh")) ? home : host->home;
        }
    }
    return host->home;
}

static const char *expand_tokens(const Search *search, const char *text)
{
    Text expanded = text_new(search->arena);
    for (const char *at = text; *at; at++) {
        if (at[0] == '%' && (at[1] == 'h' || at[1] == 'd')) {
            text_add(&expanded, *++at == 'h' ? search->name : search->home);
        } else {
            text_add_char(&expanded, *at);
        }
    }
    return text_string(&expanded);
}

static const char *expand_path(const Search *search, const char *base, const char *text)
{
    return path_join(search->arena, base,
                     path_expand_home(search->arena, search->home, expand_tokens(search, text)));
}

static bool host_matches(const Search *search, const Strings *patterns)
{
    bool matches = false;
    for (size_t i = 0; i < patterns->count; i++) {
        const bool negated = patterns->items[i][0] == '!';
        if (fnmatch(patterns->items[i] + negated, search->name, 0) == 0) {
            if (negated) {
                return false;
            }
            matches = true;
        }
    }
    return matches;
}

static bool is_key(const char *key, const char *name)
{
    return strcasecmp(key, name) == 0;
}

/* The first value of a key stands, but every IdentityFile counts. */
static void apply(Search *search, const char *key, const Strings *values)
{
    SshRoute *route = &search->route;
    const char *value = values->count ? values->items[0] : NULL;
    if (!value) {
        return;
    }
    if (is_key(key, "HostName") && !route->host) {
        route->host = expand_tokens(search, value);
    } else if (is_key(key, "Port") && !route->port) {
        route->port = value;
    } else if (is_key(key, "ProxyJump") && !search->jump) {
        search->jump = value;
    } else if (is_key(key, "IdentityAgent") && !route->agent && !strstr(value, "SSH_AUTH_SOCK")) {
        route->agent = is_key(value, "none") ? "none" : expand_path(search, search->home, value);
    } else if (is_key(key, "IdentityFile")) {
        strings_push(search->arena, &route->identities, expand_path(search, search->home, value));
    } else if (is_key(key, "UserKnownHostsFile") && !route->known_hosts.count) {
        for (size_t i = 0; i < values->count; i++) {
            strings_push(search->arena, &route->known_hosts,
                         expand_path(search, search->home, values->items[i]));
        }
    }
}

/* "Key value" or "Key=value". */
static const char *split_line(Arena *arena, const char *line, Strings *values)
{
    line += strspn(line, " \t");
    const size_t length = strcspn(line, " \t=");
    *values = ssh_config_words(arena, line + length + strspn(line + length, " \t="));
    return str_copy_n(arena, line, length);
}

static void search_file(Search *search, const char *file, const char *base, bool may_apply);

static void search_included(Search *search, const Strings *globs, const char *base, bool applies)
{
    Strings files = {0};
    for (size_t i = 0; i < globs->count; i++) {
        const char *glob = expand_path(search, base, globs->items[i]);
        path_glob_expand(search->arena, path_normalise(search->arena, glob), base, &files);
    }
    for (size_t i = 0; i < files.count; i++) {
        search_file(search, files.items[i], base, applies);
    }
}

static void search_file(Search *search, const char *file, const char *base, bool may_apply)
{
    Arena *arena = search->arena;
    Text content = text_new(arena);
    Error unreadable; /* ssh has no settings from such a file either */
    if (search->route.files.count >= MOST_FILES ||
        !file_read_text(file, LARGEST_FILE, &content, &unreadable)) {
        return;
    }
    strings_push(arena, &search->route.files, file);
    const Strings lines = strings_split(arena, text_string(&content), '\n');
    bool applies = may_apply;
    for (size_t i = 0; i < lines.count; i++) {
        Strings values;
        const char *key = split_line(arena, lines.items[i], &values);
        if (is_key(key, "Host")) {
            applies = may_apply && host_matches(search, &values);
        } else if (is_key(key, "Match")) {
            applies = may_apply && values.count == 1 && is_key(values.items[0], "all");
        } else if (is_key(key, "Include")) {
            search_included(search, &values, base, applies);
        } else if (applies) {
            apply(search, key, &values);
        }
    }
}

static void apply_option(Search *search, char letter, const char *value)
{
    Strings values = STRINGS(search->arena, value);
    if (letter == 'F') {
        search->chosen_file = expand_path(search, search->home, value);
    } else if (letter == 'o') {
        const char *key = split_line(search->arena, value, &values);
        apply(search, key, &values);
    } else if (letter == 'i') {
        apply(search, "IdentityFile", &values);
    } else {
        apply(search, letter == 'p' ? "Port" : "ProxyJump", &values);
    }
}

static void apply_command(Search *search, const char *command)
{
    const Strings words = ssh_config_words(search->arena, command);
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        if (word[0] == '-' && word[1] && strchr("FoipJ", word[1]) &&
            (word[2] || i + 1 < words.count)) {
            apply_option(search, word[1], word[2] ? word + 2 : words.items[++i]);
        }
    }
}

static void add_defaults(Search *search, const char *directory)
{
    static const char *const KEYS[] = {"id_rsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519",
                                       "id_ed25519_sk"};
    Arena *arena = search->arena;
    SshRoute *route = &search->route;
    const bool names_keys = route->identities.count > 0;
    for (size_t i = 0; !names_keys && i < COUNT_OF(KEYS); i++) {
        strings_push(arena, &route->identities, path_join(arena, directory, KEYS[i]));
    }
    if (!route->known_hosts.count) {
        route->known_hosts = STRINGS(arena, path_join(arena, directory, "known_hosts"),
                                     path_join(arena, directory, "known_hosts2"));
    }
    route->host = route->host ? route->host : search->name;
    route->port = route->port ? route->port : "22";
}

static void search_all(Search *search)
{
    const char *directory = path_join(search->arena, search->home, ".ssh");
    if (search->chosen_file) {
        search_file(search, search->chosen_file, directory, true);
    } else {
        search_file(search, path_join(search->arena, directory, "config"), directory, true);
        search_file(search, "/etc/ssh/ssh_config", "/etc/ssh", true);
    }
    add_defaults(search, directory);
}

/* The first of "[ssh://][user@]host[:port],...". */
static Search search_jump(const Search *from)
{
    Arena *arena = from->arena;
    char *hop = str_copy_n(arena, from->jump, strcspn(from->jump, ","));
    hop += str_starts_with(hop, "ssh://") ? strlen("ssh://") : 0;
    hop = strchr(hop, '@') ? strrchr(hop, '@') + 1 : hop;
    Search search = {arena, from->home, hop, from->chosen_file, NULL, {0}};
    char *colon = strchr(hop, ':');
    if (colon) {
        *colon = '\0';
        search.route.port = colon + 1;
    }
    search_all(&search);
    strings_extend(arena, &search.route.identities, &from->route.identities);
    strings_extend(arena, &search.route.known_hosts, &from->route.known_hosts);
    return search;
}

SshRoute ssh_config_route(Arena *arena, const Host *host, const char *command, const char *name,
                          const char *port)
{
    Search search = {.arena = arena, .home = ssh_home(arena, host), .name = name};
    apply_command(&search, command ? command : "");
    search.route.port = search.route.port ? search.route.port : port;
    search_all(&search);
    for (int i = 0; i < MOST_JUMPS && search.jump && !is_key(search.jump, "none"); i++) {
        search = search_jump(&search);
    }
    return search.route;
}

Strings ssh_config_system_includes(Arena *arena)
{
    Search search = {.arena = arena, .home = "/", .name = ""};
    search_file(&search, "/etc/ssh/ssh_config", "/etc/ssh", false);
    Strings included = {0};
    for (size_t i = 1; i < search.route.files.count; i++) {
        strings_push(arena, &included, search.route.files.items[i]);
    }
    return included;
}
