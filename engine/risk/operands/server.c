/* The one port or socket at which a client reaches its server. Variables count least, then flags,
 * and a connection string most, as they do for libpq. */
#include "engine/base/file.h"
#include "engine/risk/call.h"

#include <string.h>
#include <strings.h>

#define PORT_MARK "PORT"

/* As written, so each may hold a piece that is computed. NULL when it is not given. */
typedef struct {
    const char *hosts; /* separated by commas */
    const char *ports;
    const char *socket;
    const char *usual_socket; /* from a variable: it counts only where a socket is the default */
    bool may_be_named;        /* by a computed word, so the default may not be what it uses */
} Destination;

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static const char *percent_decoded(Arena *arena, const char *text)
{
    Text decoded = text_new(arena);
    while (*text) {
        const bool is_slash = strncasecmp(text, "%2f", strlen("%2f")) == 0;
        text_add_bytes(&decoded, is_slash ? "/" : text, 1);
        text += is_slash ? strlen("%2f") : 1;
    }
    return text_string(&decoded);
}

static bool is_key(const char *key, const char *const *names)
{
    for (; *names; names++) {
        if (strcasecmp(key, *names) == 0) {
            return true;
        }
    }
    return false;
}

/* host=a port = '5', ?host=a&port=5, and the ssh -p 5 that rsync is given. */
static void read_settings(Arena *arena, const char *text, Destination *to)
{
    static const char *const HOSTS[] = {"host", "hostaddr", "hostname", NULL};
    static const char *const PORTS[] = {"port", "-p", NULL};
    static const char *const SOCKETS[] = {"socket", "unix_socket", NULL};
    char *spaced = str_copy(arena, text);
    for (char *letter = spaced; *letter; letter++) {
        if (strchr("=&;'\t\n", *letter)) {
            *letter = ' ';
        }
    }
    const Strings words = strings_split(arena, spaced, ' ');
    for (size_t i = 0; i + 1 < words.count; i++) {
        const char *key = words.items[i];
        const char *value = percent_decoded(arena, words.items[i + 1]);
        to->hosts = is_key(key, HOSTS) ? value : to->hosts;
        to->ports = is_key(key, PORTS) ? value : to->ports;
        to->socket = is_key(key, SOCKETS) ? value : to->socket;
    }
}

static void read_url(Arena *arena, const char *url, Destination *to)
{
    const char *start = strstr(url, "://") + strlen("://");
    const char *scheme = str_copy_n(arena, url, strcspn(url, ":"));
    const char *path = start + strcspn(start, "/?");
    const char *query = path + strcspn(path, "?");
    const char *authority = str_copy_n(arena, start, (size_t)(path - start));
    const char *user_end = strrchr(authority, '@');
    authority = user_end ? user_end + 1 : authority;
    if (str_ends_with(scheme, "unix")) {
        to->socket = str_copy_n(arena, path, (size_t)(query - path));
    } else if (authority[0] == ':') {
        to->ports = authority + 1;
    } else if (*authority) {
        to->hosts = percent_decoded(arena, authority);
    }
    to->ports = to->ports ? to->ports : scheme_port(scheme);
    read_settings(arena, *query ? query + 1 : "", to);
}

/* A URL, settings, host:port/database, or else only a database's name. */
static void read_connection(Arena *arena, const ShellWord *word, Destination *to)
{
    const char *text = word->text;
    const char *address = str_copy_n(arena, text, strcspn(text, "/"));
    const char *colon = strrchr(address, ':');
    if (strstr(text, "://")) {
        read_url(arena, text, to);
    } else if (strpbrk(text, "= ") && (word->kind == WORD_LITERAL || word->known_length)) {
        read_settings(arena, text, to);
    } else if (colon && is_number(colon + 1)) {
        to->hosts = address;
    } else {
        to->may_be_named |= word->kind == WORD_COMPUTED;
    }
}

static void read_word(Arena *arena, Role role, const ShellWord *word, Destination *to)
{
    if (role == ROLE_CONNECTION || (role == ROLE_SERVER && strstr(word->text, "://"))) {
        read_connection(arena, word, to);
    } else if (role == ROLE_SERVER && *word->text) {
        to->hosts = word->text;
    } else if (role == ROLE_PORT && *word->text) {
        to->ports = word->text;
    } else if (role == ROLE_SOCKET) {
        to->socket = word->text;
    }
}

/* The owner's own value is requested, since the client would use it outside the sandbox. */
static const ShellWord *variable_value(Call *call, const char *name)
{
    for (size_t i = call->scope.assignments.count; i-- > 0;) {
        if (str_equal(call->scope.assignments.items[i].name, name)) {
            return &call->scope.assignments.items[i].value;
        }
    }
    const char *value = environment_get(&call->job->places->host->environment, name);
    if (!value) {
        return NULL;
    }
    if (job_withholds(call->job, name)) {
        call_need(call, CAP_ENV, name);
    }
    ShellWord *word = ARENA_NEW(call->job->arena, ShellWord);
    *word = shell_literal(call->job->arena, value);
    return word;
}

static Destination read_destination(Call *call, const Server *server)
{
    Arena *arena = call->job->arena;
    Destination to = {0};
    for (size_t i = 0; i < server->variables.count; i++) {
        const ShellWord *value = variable_value(call, server->variables.items[i].text);
        if (value) {
            read_word(arena, server->variables.items[i].role, value, &to);
        }
    }
    to.usual_socket = to.socket;
    to.socket = NULL;
    for (int strings_turn = 0; strings_turn <= 1; strings_turn++) {
        for (size_t i = 0; i < call->server_words.count; i++) {
            const ServerWord *given = &call->server_words.items[i];
            if ((given->role == ROLE_CONNECTION) == strings_turn) {
                read_word(arena, given->role, &given->word, &to);
            }
        }
    }
    return to;
}

static bool is_computed(const char *text)
{
    return strpbrk(text, "$`") != NULL;
}

/* One that is not there yet, in the workspace or the private /tmp, will be the command's own. */
static void need_socket(Call *call, const char *written)
{
    Job *job = call->job;
    for (size_t i = 0; !is_computed(written) && i < call->scope.directories.count; i++) {
        const char *path =
            job_resolve(job, path_join(job->arena, call->scope.directories.items[i], written));
        const Place place = places_classify(job->places, path, false);
        if (file_exists(path) || (place != PLACE_PRIVATE && place != PLACE_WORKSPACE)) {
            call_need(call, CAP_SOCKET, path);
        }
    }
}

static const char *with_port(Arena *arena, const char *socket, const char *port)
{
    const char *mark = strstr(socket, PORT_MARK);
    return mark ? str_format(arena, "%.*s%s%s", (int)(mark - socket), socket, port,
                             mark + strlen(PORT_MARK))
                : socket;
}

/* "tcp:a" and "replicas/a" are a, and "a\\instance" too. */
static const char *bare_address(Arena *arena, const char *host)
{
    host += str_starts_with(host, "tcp:") ? strlen("tcp:") : 0;
    host += host[strcspn(host, ":/")] == '/' ? strcspn(host, "/") + 1 : 0;
    host = strchr(host, '@') ? strrchr(host, '@') + 1 : host;
    host = str_copy_n(arena, host, strcspn(host, "\\"));
    const bool is_ipv6 = host[0] != '[' && strchr(host, ':') != strrchr(host, ':');
    return is_ipv6 ? str_format(arena, "[%s]", host) : host;
}

static void need_host(Call *call, const Server *server, const char *host, const char *port)
{
    Arena *arena = call->job->arena;
    const char *address = host[0] == '/' ? host : bare_address(arena, host);
    const char *colon = strrchr(address, ':');
    if (colon && !strchr(colon, ']')) {
        port = is_number(colon + 1) || is_computed(colon) ? colon + 1 : port;
        address = str_copy_n(arena, address, (size_t)(colon - address));
    }
    if (host[0] != '/') {
        const ShellWord word =
            shell_literal(arena, port ? str_format(arena, "%s:%s", address, port) : address);
        judge_url(call, &word, NULL);
    } else if (server->sockets.count && port) {
        const char *name = path_name(server->sockets.items[0]);
        need_socket(call, with_port(arena, path_join(arena, address, name), port));
    } else {
        need_socket(call, address);
    }
}

/* The ports go with the hosts in turn. A number among the hosts is the port of the one before. */
static void need_hosts(Call *call, const Server *server, const Destination *to)
{
    Arena *arena = call->job->arena;
    const Strings hosts = strings_split(arena, to->hosts, ',');
    const Strings ports = strings_split(arena, to->ports ? to->ports : "", ',');
    for (size_t i = 0; i < hosts.count; i++) {
        const char *host = hosts.items[i];
        const char *port = ports.count ? ports.items[i < ports.count ? i : 0] : server->port;
        if (i + 1 < hosts.count && is_number(hosts.items[i + 1])) {
            port = hosts.items[++i];
        }
        need_host(call, server, host, port);
    }
}

/* The first that is there. Without one, the usual host will do, or else the first of them. */
static const char *usual_socket(Arena *arena, const Server *server, const Destination *to)
{
    const char *port = to->ports ? to->ports : server->port;
    const char *first = NULL;
    for (size_t i = 0; !to->usual_socket && port && i < server->sockets.count; i++) {
        const char *socket = with_port(arena, server->sockets.items[i], port);
        const bool is_other_port = to->ports && !strstr(server->sockets.items[i], PORT_MARK);
        if (!is_other_port && file_exists(socket)) {
            return socket;
        }
        first = first || server->host ? first : socket;
    }
    return to->usual_socket ? to->usual_socket : first;
}

void judge_server(Call *call)
{
    const Server *server = call->server;
    call->server = NULL; /* so that the addresses below count as they are */
    Destination to = read_destination(call, server);
    const bool is_local = !to.hosts || str_equal(to.hosts, server->socket_host);
    if (to.socket && (is_local || !server->socket_host)) {
        const ShellWord word = shell_literal(call->job->arena, to.socket);
        if (!is_computed(to.socket)) {
            judge_word(call, ROLE_SOCKET, &word);
        }
        return;
    }
    if (!to.hosts && to.may_be_named) {
        return;
    }
    const char *socket = is_local ? usual_socket(call->job->arena, server, &to) : NULL;
    to.hosts = to.hosts ? to.hosts : server->host;
    if (socket) {
        need_socket(call, socket);
    } else if (to.hosts) {
        need_hosts(call, server, &to);
    }
}

const char *server_port(const Call *call, const char *usual)
{
    Destination to = {0};
    for (size_t i = 0; i < call->server_words.count; i++) {
        const ServerWord *given = &call->server_words.items[i];
        read_word(call->job->arena, given->role, &given->word, &to);
    }
    return to.ports ? to.ports : usual;
}
