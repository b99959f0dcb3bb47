#include "backends/common/gateway/child/proxy_server.h"

#include "backends/common/gateway/child/proxy_request.h"
#include "backends/common/gateway/http.h"
#include "backends/common/gateway/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <sys/socket.h>

enum { MOST_CALLERS = 1024, READ_SIZE = 4096 };

#define EMPTY_AND_LAST "Content-Length: 0\r\nConnection: close\r\n\r\n"

static const char MALFORMED[] =
    "HTTP/1.1 400 bailiff: expected CONNECT HOST:PORT or an http:// URL\r\n" EMPTY_AND_LAST;
static const char UNAUTHORISED[] = "HTTP/1.1 407 Proxy Authentication Required\r\n"
                                   "Proxy-Authenticate: Basic realm=\"bailiff\"\r\n" EMPTY_AND_LAST;

typedef struct {
    Arena *arena;
    Poller *poller;
    Links *links;
    const char *credentials; /* as a client sends them */
    VECTOR(int) callers; /* the sockets of those who have yet to say what they want, oldest first */
} Proxy;

typedef struct {
    Proxy *proxy;
    Text heard; /* its arena is the caller's own */
} Caller;

/* A new socket has room for it. If the client has gone, the next read says so. */
static void tell(int fd, const char *response)
{
    (void)socket_send(fd, response, strlen(response));
}

static void answer_plain(Arena *arena, int inside, const Connection *connection)
{
    if (connection->verdict != CONNECTION_ALLOWED) {
        tell(inside, proxy_refusal(arena, connection));
    }
}

static void answer_tunnel(Arena *arena, int inside, const Connection *connection)
{
    tell(inside, connection->verdict == CONNECTION_ALLOWED
                     ? "HTTP/1.1 200 Connection established\r\n\r\n"
                     : proxy_refusal(arena, connection));
}

static bool knows_secret(const Proxy *proxy, const char *credentials)
{
    const size_t length = strlen(proxy->credentials);
    return credentials != NULL && strlen(credentials) == length &&
           sodium_memcmp(credentials, proxy->credentials, length) == 0;
}

static void serve(const Caller *caller, int fd, size_t head_length)
{
    const Text *heard = &caller->heard;
    ProxyRequest request;
    if (!proxy_request_parse(heard->arena, heard->bytes, head_length, &request)) {
        tell(fd, MALFORMED);
        return;
    }
    if (!knows_secret(caller->proxy, request.credentials)) {
        tell(fd, UNAUTHORISED);
        return;
    }
    Text preface = text_new(heard->arena);
    text_add(&preface, request.forwarded);
    text_add_bytes(&preface, heard->bytes + head_length, heard->length - head_length);
    const int inside = fcntl(fd, F_DUPFD_CLOEXEC, 0); /* `fd` goes with its watch */
    if (inside >= 0) {
        links_request(caller->proxy->links, inside, &request.target, &preface,
                      request.tunnel ? answer_tunnel : answer_plain);
    }
}

/* True while more is to come. */
static bool hear(Caller *caller, int fd)
{
    char bytes[READ_SIZE];
    const ssize_t count = recv(fd, bytes, sizeof bytes, 0);
    if (count <= 0) {
        return count < 0 && socket_would_block();
    }
    text_add_bytes(&caller->heard, bytes, (size_t)count);
    const size_t head_length = http_head_length(caller->heard.bytes, caller->heard.length);
    if (head_length > 0) {
        serve(caller, fd, head_length);
    } else if (caller->heard.length >= LONGEST_HTTP_HEAD) {
        tell(fd, MALFORMED);
    } else {
        return true;
    }
    return false;
}

static void forget_caller(Proxy *proxy, int fd)
{
    size_t kept = 0;
    for (size_t i = 0; i < proxy->callers.count; i++) {
        if (proxy->callers.items[i] != fd) {
            proxy->callers.items[kept++] = proxy->callers.items[i];
        }
    }
    proxy->callers.count = kept;
}

static bool on_caller(void *context, int fd)
{
    Caller *caller = context;
    if (hear(caller, fd)) {
        return true;
    }
    forget_caller(caller->proxy, fd);
    arena_free(caller->heard.arena);
    return false;
}

/* So that strangers who connect and say nothing cannot shut the command out. */
static void drop_oldest_caller(Proxy *proxy)
{
    if (proxy->callers.count > 0) {
        (void)shutdown(proxy->callers.items[0], SHUT_RDWR); /* its watch then sees the end */
        forget_caller(proxy, proxy->callers.items[0]);
    }
}

static bool on_arrival(void *context, int listener)
{
    Proxy *proxy = context;
    const int fd = socket_accept(listener);
    if (fd < 0 ? errno == EMFILE : proxy->callers.count == MOST_CALLERS) {
        drop_oldest_caller(proxy);
    }
    if (fd >= 0) {
        Arena *arena = arena_child(proxy->arena);
        Caller *caller = ARENA_NEW(arena, Caller);
        *caller = (Caller){proxy, text_new(arena)};
        poller_watch(proxy->poller, fd, on_caller, caller);
        VECTOR_PUSH(proxy->arena, &proxy->callers, fd);
    }
    return true;
}

void proxy_serve(Poller *poller, Links *links, int listener, const char *credentials)
{
    Arena *arena = poller->arena;
    Proxy *proxy = ARENA_NEW(arena, Proxy);
    *proxy = (Proxy){arena, poller, links, .credentials = str_copy(arena, credentials)};
    poller_watch(poller, listener, on_arrival, proxy);
}
