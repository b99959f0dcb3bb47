#include "backends/common/gateway/proxy_ssh.h"

#include "engine/base/text.h"
#include "engine/sandbox/environment.h"

/* For bash, with the host and port as arguments. The reader takes over the process that ssh waits
 * for, and the writer ends with ssh. */
#define TUNNEL                                                                                     \
    "exec 3<>/dev/tcp/127.0.0.1/%d || exit\n"                                                      \
    "[[ $1 == *:* ]] && set -- \"[$1]\" \"$2\"\n"                                                  \
    "printf 'CONNECT %%s:%%s HTTP/1.1\\r\\nProxy-Authorization: Basic %s\\r\\n\\r\\n' "            \
    "\"$1\" \"$2\" >&3\n"                                                                          \
    "read -r _ status reason <&3 && read -r _ <&3\n"                                               \
    "[[ $status == 200 ]] || { echo \"${reason%%?}\" >&2; exit 1; }\n"                             \
    "cat <&0 >&3 2>/dev/null &\n"                                                                  \
    "exec cat <&3"

/* For sh, with ssh's arguments. It picks the program in git's order, and leaves alone one that is
 * not OpenSSH or that has a route of its own to this host. */
static const char LAUNCHER[] =
    "ssh=${BAILIFF_SSH_OWN:-$(git config core.sshCommand || echo '\"${GIT_SSH:-ssh}\"')}\n"
    "if settings=$(eval \"$ssh\" -G '\"$@\"' 2>/dev/null </dev/null) &&\n"
    "    ! printf '%s\\n' \"$settings\" | grep -Eq '^proxy(jump|command) '; then\n"
    "    set -- -o 'ProxyCommand=bash --norc -c \"$BAILIFF_SSH_TUNNEL\" bailiff '\"'%h' %p\" "
    "\"$@\"\n"
    "fi\n"
    "eval \"$ssh\" '\"$@\"'";

void proxy_offer_to_ssh(Arena *arena, Strings *environment, int port, const char *credentials)
{
    const char *own = environment_get(environment, "GIT_SSH_COMMAND");
    if (own != NULL) {
        environment_set(arena, environment, "BAILIFF_SSH_OWN", own);
    }
    environment_set(arena, environment, "BAILIFF_SSH_TUNNEL",
                    str_format(arena, TUNNEL, port, credentials));
    environment_set(arena, environment, "BAILIFF_SSH", LAUNCHER);
    environment_set(arena, environment, "GIT_SSH_COMMAND", "sh -c \"$BAILIFF_SSH\" ssh");
}
