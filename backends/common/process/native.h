/* The calls of the supervisor and the init process that differ between systems: see native_linux.c
 * and native_darwin.c. All are async-signal-safe but native_terminal_path, and set errno on
 * failure. */
#pragma once

#include "engine/base/error.h"

#include <limits.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/types.h>

/* What supervision cannot enforce on this system, for a backend's gaps; or NULL. */
extern const char *const NATIVE_GAP;

/* Whether processes can be listed here. */
bool native_sees_processes(Error *why) MUST_CHECK;

/* See init_fork, which blocks the signals. */
pid_t native_fork_init(unsigned long namespaces, int cgroup);

/* Lets the new init process work beside its parent. False if it is left with too few processors. */
bool native_spread(pid_t init) MUST_CHECK;

/* In the init process. Whether it is the init of a PID namespace among these. */
bool native_is_init(unsigned long namespaces);

/* In the init process. Sees to it that no process of the run is lost from sight. */
bool native_take_charge(bool is_init) MUST_CHECK;

/* In the init process, which may outlast the supervisor by a moment. A writable mapping of the
 * store that it inherited would keep that disk busy meanwhile. */
void native_unmap_shared_files(void);

/* In the init process. As waitpid for any child that has ended or stopped, without waiting. */
pid_t native_next_child(int *status);

/* As vfork: calls `become` in a child, and returns when that has exec'd or ended. */
pid_t native_spawn(int (*become)(void *context), void *context);

/* A descriptor that is readable when one of these signals, which the caller blocks, arrives. */
int native_watch_signals(const sigset_t *signals);

/* Takes the next of them, or returns 0. `typed` tells whether a SIGINT came from the terminal. */
int native_next_signal(int events, bool *typed);

/* A socket pair that keeps messages of one size whole, and recvmsg for it. Every descriptor is
 * closed at exec. */
bool native_message_pair(int ends[2]) MUST_CHECK;
ssize_t native_receive(int socket, struct msghdr *header);

/* Unlocks a new pseudo-terminal, and opens its other side. */
int native_open_peer(int master, int flags);

/* The device behind a terminal, even one opened as /dev/tty; 0 for anything else. */
unsigned native_terminal_device(int fd);

/* A path by which it may open again. */
void native_terminal_path(int fd, char path[PATH_MAX]);

/* As write, but never blocks. EOPNOTSUPP, ENOSYS or EINVAL where that cannot be had. */
ssize_t native_write_now(int fd, const void *bytes, size_t length);
