/* What the egress*.c files share. The gateway owns every descriptor that it watches. */
#pragma once

#include "backends/linux/net/dns_names.h"
#include "backends/linux/net/egress.h"
#include "backends/linux/net/netns.h"

/* A listener of the supervisor's in the namespace. It stays only while a connection is expected,
 * since it would keep a server of the command's from taking that port on every address. */
typedef struct {
    Egress *egress;
    Endpoint endpoint;
    int fd; /* -1 in a free slot */
    ino_t inode;
    int expected;
    bool lasting; /* when calls cannot be seen */
    bool forced;  /* it shares its port with a server of the command's */
    bool closing; /* it is shut down, and the gateway has yet to notice */
} Listener;

/* A port that the session's other runs can reach, or one on the host's loopback. */
typedef struct {
    Egress *egress;
    int port;
    int fd;       /* -1 in a free slot */
    bool is_new;  /* its server may not be listening yet */
    bool closing; /* as for a Listener */
} Entrance;

typedef VECTOR(Entrance *) Entrances;

struct Egress {
    Arena *arena;
    const RunSpec *spec;
    const RunHooks *hooks;
    Gateway *gateway;
    Netns netns;
    bool awake;          /* addresses are claimed, and DNS is answered */
    bool blind;          /* calls cannot be seen, so listeners stand open on the likely ports */
    const char *trouble; /* the first thing that could not be set up */
    Names names;
    VECTOR(int) likely_ports;
    VECTOR(Listener *) listeners;
    VECTOR(int) refused_ports; /* of loopback, each reported once */
    Entrances published;
    Entrances offered;
    bool sweeping; /* a timer keeps `offered` up to date */
};

/* egress.c: notes what failed, with errno. */
void egress_trouble(Egress *egress, const char *what);

/* egress_dns.c: fails with errno set. */
bool egress_serve_dns(Egress *egress) MUST_CHECK;

/* listeners.c */

/* Readies the namespace for one connection. Returns 0, or the errno that it should fail with. */
int listeners_expect(Egress *egress, Endpoint target);

/* For a blind run: opens lasting listeners on the likely ports, or on the one that `target` has. */
void listeners_leave_open(Egress *egress, Endpoint target);

/* The command's own listeners. */
ListeningSockets listeners_of_command(Arena *arena, Egress *egress);

/* egress_ports.c */

/* Listens on the host for each granted port. The gateway gets them from ports_serve(). */
bool ports_publish(Egress *egress, Error *error) MUST_CHECK;
void ports_serve(Egress *egress);

/* Offers the session a port that the command is about to listen on, unless it is 0, and from now on
 * whatever it listens on. */
void ports_offer(Egress *egress, int port);

/* The ports that the session's other runs offer. */
ListeningSockets ports_of_session(Arena *arena, const Egress *egress);

/* A connection to one of those, or -1. */
int ports_reach_session(const Egress *egress, int port);

void ports_finish(Egress *egress);
