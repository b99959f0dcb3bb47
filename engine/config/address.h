/* Network destinations as people write them: "all", "host", "host:port", "*.domain", "[::1]:80". */
#pragma once

#include "engine/base/text.h"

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

/* "all" includes every host that is not local; a host without a port includes all of its ports. */
bool address_includes(const char *held, const char *needed);
