#include "backends/common/gateway/child/proxy_request.h"

#include "backends/common/gateway/http.h"

#include <string.h>
#include <strings.h>

enum { METHOD, TARGET, VERSION, REQUEST_WORDS };

/* What follows `prefix`, in any case, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* False for a NUL, a bare CR or a folded line, which a server might read otherwise than we do. */
static bool split_lines(Arena *arena, const char *head, size_t length, Strings *lines)
{
    if (memchr(head, '\0', length)) {
        return false;
    }
    const Strings pieces = strings_split(arena, str_copy_n(arena, head, length), '\n');
    for (size_t i = 0; i < pieces.count; i++) {
        const char *piece = pieces.items[i];
        const size_t end = strcspn(piece, "\r");
        if (*piece == ' ' || *piece == '\t' || strlen(piece + end) > 1) {
            return false;
        }
        if (end > 0) {
            strings_push(arena, lines, str_copy_n(arena, piece, end));
        }
    }
    return lines->count > 0;
}

static const char *header(Arena *arena, const Strings *lines, const char *name_and_colon)
{
    for (size_t i = 1; i < lines->count; i++) {
        const char *value = after(lines->items[i], name_and_colon);
        if (value != NULL) {
            return str_trim(arena, value);
        }
    }
    return NULL;
}

/* The connection leads to one server, so that is asked to close it after one response. */
static void add_headers(Text *head, const Strings *lines)
{
    for (size_t i = 1; i < lines->count; i++) {
        const char *line = lines->items[i];
        if (!after(line, "proxy-") && !after(line, "host:") && !after(line, "connection:") &&
            !after(line, "keep-alive:")) {
            text_addf(head, "%s\r\n", line);
        }
    }
    text_addf(head, "Connection: %s\r\n\r\n",
              header(head->arena, lines, "upgrade:") ? "Upgrade, close" : "close");
}

static bool parse_plain(Arena *arena, const Strings *words, const Strings *lines,
                        ProxyRequest *request)
{
    const char *rest = after(words->items[TARGET], "http://");
    if (rest == NULL) {
        return false;
    }
    const char *path = rest + strcspn(rest, "/?#");
    const char *authority = str_copy_n(arena, rest, (size_t)(path - rest));
    const char *at = strrchr(authority, '@');
    authority = at ? at + 1 : authority;
    if (!address_parse(authority, &request->target)) {
        return false;
    }
    if (request->target.port == ANY_PORT) {
        request->target.port = HTTP_PORT;
    }
    Text head = text_new(arena);
    text_addf(&head, "%s %s%s %s\r\nHost: %s\r\n", words->items[METHOD], *path == '/' ? "" : "/",
              path, words->items[VERSION], authority);
    add_headers(&head, lines);
    request->forwarded = text_string(&head);
    return true;
}

bool proxy_request_parse(Arena *arena, const char *head, size_t length, ProxyRequest *request)
{
    *request = (ProxyRequest){.forwarded = ""};
    Strings lines = {0};
    if (!split_lines(arena, head, length, &lines)) {
        return false;
    }
    const Strings words = strings_split(arena, lines.items[0], ' ');
    if (words.count != REQUEST_WORDS || !str_starts_with(words.items[VERSION], "HTTP/1.")) {
        return false;
    }
    const char *authorization = header(arena, &lines, "proxy-authorization:");
    const char *credentials = authorization ? after(authorization, "basic ") : NULL;
    request->credentials = credentials ? str_trim(arena, credentials) : NULL;
    request->tunnel = str_equal(words.items[METHOD], "CONNECT");
    if (request->tunnel) {
        return address_parse(words.items[TARGET], &request->target) &&
               request->target.port != ANY_PORT;
    }
    return parse_plain(arena, &words, &lines, request);
}

static const char *explain(Arena *arena, const Connection *connection)
{
    const char *wanted = connection_destination(arena, connection->host, connection->port);
    if (connection->verdict == CONNECTION_REFUSED) {
        return str_format(arena, "bailiff: %s was not granted; --net %s requests it", wanted,
                          wanted);
    }
    if (connection->verdict == CONNECTION_LOCAL_ADDRESS) {
        return str_format(arena, "bailiff: %s leads to a local address; --net %s requests it",
                          wanted,
                          connection_destination(arena, connection->detail, connection->port));
    }
    return str_format(arena, "bailiff: cannot reach %s: %s", wanted, connection->detail);
}

/* The reason is in the status line too, because clients show no body when CONNECT fails. */
const char *proxy_refusal(Arena *arena, const Connection *connection)
{
    const char *reason = explain(arena, connection);
    return str_format(arena,
                      "HTTP/1.1 %s %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
                      "Connection: close\r\n\r\n%s\n",
                      connection->verdict == CONNECTION_FAILED ? "502" : "403", reason,
                      strlen(reason) + 1, reason);
}
