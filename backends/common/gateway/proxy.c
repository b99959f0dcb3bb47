#include "backends/common/gateway/proxy.h"

#include "backends/common/gateway/proxy_ssh.h"
#include "backends/common/gateway/sockets.h"
#include "engine/base/encoding.h"
#include "engine/sandbox/environment.h"

#include <string.h>

enum { SECRET_BYTES = 16 };

int proxy_open(Arena *arena, Gateway *gateway, Strings *environment, Error *error)
{
    static const char *const VARIABLES[] = {"http_proxy", "HTTP_PROXY", "https_proxy",
                                            "HTTPS_PROXY"};
    const char *login = str_format(arena, "bailiff:%s", random_hex(arena, SECRET_BYTES));
    const char *credentials = base64_encode(arena, login, strlen(login));
    int port = 0;
    const int listener = socket_listen(&port);
    if (listener < 0) {
        error_errno(error, "cannot open a port for the filtering proxy");
        return 0;
    }
    gateway_serve_proxy(gateway, listener, credentials);
    const char *url = str_format(arena, "http://%s@127.0.0.1:%d", login, port);
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) {
        environment_set(arena, environment, VARIABLES[i], url);
    }
    environment_set(arena, environment, "NODE_USE_ENV_PROXY", "1");
    proxy_offer_to_ssh(arena, environment, port, credentials);
    return port;
}

void proxy_spare_own_servers(Arena *arena, const Capabilities *capabilities, Strings *environment)
{
    if (capset_has_kind(&capabilities->access, CAP_LISTEN)) {
        environment_set(arena, environment, "no_proxy", "127.0.0.1,::1,localhost");
        environment_set(arena, environment, "NO_PROXY", "127.0.0.1,::1,localhost");
    }
}
