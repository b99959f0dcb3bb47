/* Network destinations as people write them: "all", "host", "host:port", "*.domain", "[::1]:80". */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

#include <netinet/in.h>

#define ALL_HOSTS "all"

enum { ANY_PORT = 0, LONGEST_HOST_NAME = 255 };

typedef struct {
    char host[LONGEST_HOST_NAME + 1]; /* lower case, without brackets or a final dot */
    int port;                         /* or ANY_PORT */
} Address;

bool address_parse(const char *text, Address *address) MUST_CHECK;
bool port_parse(const char *text, int *port) MUST_CHECK;

/* True for a loopback, private or link-local address, and for "localhost". Looks nothing up. */
bool address_is_local(const char *host);

/* "all" includes every host that is not local; a host without a port includes all of its ports.
 * localhost, 127.0.0.1 and ::1 include each other. */
bool address_includes(const char *held, const char *needed);

/* An address of either family. IPv4 is held in its mapped form, ::ffff:a.b.c.d. */
typedef struct in6_addr Ip;
typedef VECTOR(Ip) Ips;

/* False for a name. It takes 127.1 and 0x7f000001, as clients do. */
bool ip_parse(const char *host, Ip *ip) MUST_CHECK;
Ip ip_from_ipv4(struct in_addr ipv4);
struct in_addr ip_to_ipv4(const Ip *ip); /* of a mapped address */
const char *ip_format(Arena *arena, const Ip *ip) NEVER_NULL;

/* The address rule: may a connection that was admitted under some name go to this address? A local
 * one, or one of the machine's `own`, must itself be among the `granted` destinations. */
bool ip_is_permitted(const Ip *ip, int port, const Ips *own, const Strings *granted);
