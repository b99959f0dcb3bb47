#include "backends/common/gateway/proxy.h"

#include "backends/common/gateway/http.h"
#include "backends/common/gateway/proxy_request.h"
#include "backends/common/gateway/proxy_ssh.h"
#include "backends/common/gateway/sockets.h"
#include "engine/sandbox/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <sys/socket.h>

enum { SECRET_BYTES = 16, MOST_CALLERS = 1024, READ_SIZE = 4096 };

#define EMPTY_AND_LAST "Content-Length: 0\r\nConnection: close\r\n\r\n"

static const char MALFORMED[] =
    "HTTP/1.1 400 bailiff: expected CONNECT HOST:PORT or an http:// URL\r\n" EMPTY_AND_LAST;
static const char UNAUTHORISED[] = "HTTP/1.1 407 Proxy Authentication Required\r\n"
                                   "Proxy-Authenticate: Basic realm=\"bailiff\"\r\n" EMPTY_AND_LAST;

typedef struct {
    Arena *arena;
    Gateway *gateway;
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
    Passage passage = {.host = request.target.host,
                       .port = request.target.port,
                       .preface = text_new(heard->arena),
                       .answer = request.tunnel ? answer_tunnel : answer_plain};
    text_add(&passage.preface, request.forwarded);
    text_add_bytes(&passage.preface, heard->bytes + head_length, heard->length - head_length);
    const int inside = fcntl(fd, F_DUPFD_CLOEXEC, 0); /* `fd` goes with its watch */
    if (inside >= 0) {
        gateway_carry_passage(caller->proxy->gateway, inside, &passage);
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
        gateway_watch(proxy->gateway, fd, on_caller, caller);
        VECTOR_PUSH(proxy->arena, &proxy->callers, fd);
    }
    return true;
}

static const char *new_login(Arena *arena)
{
    unsigned char secret[SECRET_BYTES];
    char text[2 * SECRET_BYTES + 1];
    randombytes_buf(secret, sizeof secret);
    return str_format(arena, "bailiff:%s",
                      sodium_bin2hex(text, sizeof text, secret, sizeof secret));
}

int proxy_open(Arena *arena, Gateway *gateway, Strings *environment, Error *error)
{
    static const char *const VARIABLES[] = {"http_proxy", "HTTP_PROXY", "https_proxy",
                                            "HTTPS_PROXY"};
    const char *login = new_login(arena);
    Proxy *proxy = ARENA_NEW(arena, Proxy);
    *proxy = (Proxy){.arena = arena,
                     .gateway = gateway,
                     .credentials = http_base64(arena, login, strlen(login))};
    int port = 0;
    const int listener = socket_listen(&port);
    if (listener < 0) {
        error_errno(error, "cannot open a port for the filtering proxy");
        return 0;
    }
    gateway_watch(gateway, listener, on_arrival, proxy);
    const char *url = str_format(arena, "http://%s@127.0.0.1:%d", login, port);
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) {
        environment_set(arena, environment, VARIABLES[i], url);
    }
    environment_set(arena, environment, "NODE_USE_ENV_PROXY", "1");
    proxy_offer_to_ssh(arena, environment, port, proxy->credentials);
    return port;
}

void proxy_spare_own_servers(Arena *arena, const Capabilities *capabilities, Strings *environment)
{
    if (capset_has_kind(&capabilities->access, CAP_LISTEN)) {
        environment_set(arena, environment, "no_proxy", "127.0.0.1,::1,localhost");
        environment_set(arena, environment, "NO_PROXY", "127.0.0.1,::1,localhost");
    }
}
