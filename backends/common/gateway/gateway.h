/* The supervisor's side of a run's network. It decides each connection through the run's hooks,
 * makes the outward one, and reports. It reads no traffic: that is left to the relay process, a
 * confined child that starts at first use and has only the sockets that it is given (see child/).
 * The supervisor's loop polls for it. How connections arrive is up to the backend. */
#pragma once

#include "backends/common/gateway/child/dns_server.h"
#include "backends/common/gateway/poller.h"
#include "engine/sandbox/backend.h"

typedef struct Gateway Gateway;

/* Lives in the arena, and borrows the rest. It makes no system call until it has work. The backend
 * puts it in Confinement.gateway, and supervise() closes it with every descriptor that it holds. */
Gateway *gateway_open(Arena *arena, const RunSpec *spec, const RunHooks *hooks);

/* Takes the stream socket `inside`, on which the command wants host:port. It is held while the
 * owner is asked, then relayed or reset. "localhost" is the host's own loopback. */
void gateway_carry(Gateway *gateway, int inside, const char *host, int port);

/* Each takes a socket, which the relay process serves from when it is first readable: the filtering
 * proxy's listener, with the credentials that it borrows, and a name server's datagram socket. */
void gateway_serve_proxy(Gateway *gateway, int listener, const char *credentials);
void gateway_serve_dns(Gateway *gateway, int fd, DnsResolver resolver);

/* Takes two connected stream sockets, and relays between them without deciding or reporting. What
 * the command wrote to either is still delivered after it has ended. */
void gateway_join(Gateway *gateway, int one, int other);

/* Takes `fd`, and calls `ready` whenever it is readable or has hung up. False from that closes it.
 * `ready` may call any function here. */
void gateway_watch(Gateway *gateway, int fd, WatchReady ready, void *context);

/* The rest is for the supervisor, and accepts NULL for a run without a gateway. */

/* Like poll() on `others`, but it also waits for the gateway's own work and does it. So it can
 * return 0 early. */
int gateway_poll(Gateway *gateway, struct pollfd *others, size_t count, int wait_ms);

/* Puts the connections that wait for the owner to RunHooks.admit again. */
void gateway_reconsider(Gateway *gateway);

/* Once the command has ended: true while bytes that it sent are on their way, and still moving. */
bool gateway_is_delivering(Gateway *gateway);

/* Ends and reports every connection. */
void gateway_finish(Gateway *gateway);

/* The note that says why the network was cut off, or NULL. It is lent. */
const char *gateway_trouble(const Gateway *gateway);

/* Closes every descriptor and ends every child. It neither reports nor allocates. */
void gateway_close(Gateway *gateway);
