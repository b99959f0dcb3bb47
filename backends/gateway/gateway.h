/* The supervisor's side of a run's network. It decides each connection through the run's hooks,
 * makes the outward one, moves the bytes, and reports. It never blocks: the supervisor's loop polls
 * for it. How connections arrive is up to the backend. */
#pragma once

#include "engine/exec/backend.h"

typedef struct Gateway Gateway;

/* Lives in the arena, and borrows the rest. It makes no system call until it has work. The backend
 * puts it in Confinement.gateway, and supervise() closes it with every descriptor that it holds. */
Gateway *gateway_open(Arena *arena, const RunSpec *spec, const RunHooks *hooks);

/* Takes the stream socket `inside`, on which the command wants host:port. It is held while the
 * owner is asked, then relayed or reset. "localhost" is the host's own loopback. */
void gateway_carry(Gateway *gateway, int inside, const char *host, int port);

/* Takes two connected stream sockets, and relays between them without deciding or reporting. */
void gateway_join(Gateway *gateway, int one, int other);

/* Takes `fd`, and calls `ready` whenever it is readable or has hung up. False from that closes it.
 * `ready` may call any function here. */
void gateway_watch(Gateway *gateway, int fd, bool (*ready)(void *context, int fd), void *context);
