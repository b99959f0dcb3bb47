#include "backends/common/gateway/sockets.h"

#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>

/* Where this is missing, socket_prepare() does it a moment later. */
#ifdef SOCK_CLOEXEC
enum { STREAM = SOCK_STREAM | SOCK_CLOEXEC };
#else
enum { STREAM = SOCK_STREAM };
#endif

bool socket_prepare(int fd)
{
    const int on = 1;
    (void)setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on); /* it may not be TCP */
    return fcntl(fd, F_SETFL, O_NONBLOCK) == 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0;
}

static int prepared(int fd)
{
    if (fd >= 0 && !socket_prepare(fd)) {
        fd_close(&fd);
    }
    return fd;
}

socklen_t socket_address(const Ip *ip, int port, SocketAddress *address)
{
    const in_port_t wire_port = htons((in_port_t)port);
    if (IN6_IS_ADDR_V4MAPPED(ip)) {
        address->v4 = (struct sockaddr_in){
            .sin_family = AF_INET, .sin_port = wire_port, .sin_addr = ip_to_ipv4(ip)};
        return sizeof address->v4;
    }
    address->v6 =
        (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = wire_port, .sin6_addr = *ip};
    return sizeof address->v6;
}

int socket_dial(const Ip *ip, int port)
{
    SocketAddress to;
    const socklen_t size = socket_address(ip, port, &to);
    int fd = prepared(socket(to.any.sa_family, STREAM, 0));
    if (fd >= 0 && connect(fd, &to.any, size) != 0 && errno != EINPROGRESS) {
        fd_close(&fd);
    }
    return fd;
}

int socket_failure(int fd)
{
    int failure = 0;
    socklen_t size = sizeof failure;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &size) == 0 ? failure : errno;
}

int socket_listen(int *port)
{
    SocketAddress at = {.v4 = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    socklen_t size = sizeof at.v4;
    AUTO_CLOSE int fd = prepared(socket(AF_INET, STREAM, 0));
    if (fd < 0 || bind(fd, &at.any, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, &at.any, &size) != 0) {
        return -1;
    }
    *port = ntohs(at.v4.sin_port);
    return fd_take(&fd);
}

int socket_accept(int listener)
{
#ifdef SOCK_CLOEXEC
    return prepared(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
#else
    return prepared(accept(listener, NULL, NULL));
#endif
}

bool socket_address_ip(const struct sockaddr *address, Ip *ip)
{
    if (address != NULL && address->sa_family == AF_INET) {
        *ip = ip_from_ipv4(((const struct sockaddr_in *)(const void *)address)->sin_addr);
        return true;
    }
    if (address != NULL && address->sa_family == AF_INET6) {
        *ip = ((const struct sockaddr_in6 *)(const void *)address)->sin6_addr;
        return true;
    }
    return false;
}

ssize_t socket_send(int fd, const void *bytes, size_t length)
{
    return send(fd, bytes, length, MSG_NOSIGNAL);
}

void socket_reset_on_close(int fd, bool reset)
{
    const struct linger at_once = {.l_onoff = reset};
    (void)setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once); /* else, a plain end */
}

void socket_abort(int fd)
{
    socket_reset_on_close(fd, true);
    fd_close(&fd);
}

bool socket_would_block(void)
{
    return errno == EAGAIN || errno == EINTR;
}
