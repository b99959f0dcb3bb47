#include "backends/linux/net/shared_ports.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/config/address.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/un.h>
#include <unistd.h>

/* Binds or connects a new socket, and returns it or -1. It goes by the directory's descriptor,
 * since a socket's path has to be short. */
static int session_socket(const RunSpec *spec, const char *name,
                          int (*use)(int, __CONST_SOCKADDR_ARG, socklen_t))
{
    AUTO_CLOSE int directory = open(spec->session_ports, O_PATH | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const int length =
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", directory, name);
    if (directory < 0 || fd < 0 || length < 0 || (size_t)length >= sizeof address.sun_path) {
        return -1;
    }
    return use(fd, (const struct sockaddr *)&address, sizeof address) == 0 ? fd_take(&fd) : -1;
}

static const char *offer_name(Arena *arena, int port)
{
    return str_format(arena, "%d.%d", port, getpid());
}

void shared_ports_remove(Arena *arena, const RunSpec *spec, int port)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const char *path = path_join(scratch, spec->session_ports, offer_name(scratch, port));
    (void)unlink(path); /* one that stays refuses connections */
}

int shared_ports_add(Arena *arena, const RunSpec *spec, int port)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Error ignored; /* errno says the same */
    shared_ports_remove(arena, spec, port);
    AUTO_CLOSE int fd = directory_make(scratch, spec->session_ports, &ignored)
                            ? session_socket(spec, offer_name(scratch, port), bind)
                            : -1;
    return fd >= 0 && listen(fd, SOMAXCONN) == 0 ? fd_take(&fd) : -1;
}

static Strings list_offers(Arena *arena, const RunSpec *spec)
{
    Strings names = {0};
    Error ignored; /* a directory that cannot be read offers nothing */
    const char *directory = spec->session_ports;
    return directory != NULL && directory_list(arena, directory, &names, &ignored) ? names
                                                                                   : (Strings){0};
}

/* The port of a living run's offer, other than this run's, or 0. */
static int offered_port(Arena *arena, const char *name)
{
    const Strings parts = strings_split(arena, name, '.');
    int port = 0;
    int64_t owner = 0;
    if (parts.count != 2 || !port_parse(parts.items[0], &port) ||
        !str_to_number(parts.items[1], &owner) || owner > INT32_MAX) {
        return 0;
    }
    return owner != getpid() && kill((pid_t)owner, 0) == 0 ? port : 0;
}

ListeningSockets shared_ports_list(Arena *arena, const RunSpec *spec)
{
    const Strings names = list_offers(arena, spec);
    ListeningSockets sockets = {0};
    for (size_t i = 0; i < names.count; i++) {
        const int port = offered_port(arena, names.items[i]);
        if (port != 0) {
            VECTOR_PUSH(arena, &sockets,
                        (ListeningSocket){.endpoint = endpoint_loopback(AF_INET, port)});
        }
    }
    return sockets;
}

int shared_ports_connect(Arena *arena, const RunSpec *spec, int port)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const Strings names = list_offers(scratch, spec);
    int fd = -1;
    for (size_t i = 0; fd < 0 && i < names.count; i++) {
        if (offered_port(scratch, names.items[i]) == port) {
            fd = session_socket(spec, names.items[i], connect);
        }
    }
    return fd;
}
