/* The made-up address of each name that a command has asked for. Nothing is looked up outside. */
#pragma once

#include "backends/linux/net/endpoint.h"
#include "engine/caps/capability.h"

typedef struct {
    Arena *arena;
    Strings granted; /* hosts and wildcards, without their ports */
    Strings search;  /* the resolver's search domains */
    int64_t ndots;   /* it tries them first for a name with fewer dots */
    Strings hosts;   /* the lines of the hosts file */
    Strings names;   /* in the order of their addresses */
    const char *own; /* the machine's host name, or NULL */
} Names;

/* From the granted hosts, and the contents of resolv.conf and the hosts file. */
Names names_new(Arena *arena, const Strings *granted, const char *resolver, const char *hosts);

/* Whether the name can be a host's: not an address in disguise, nor a reverse look-up. */
bool names_is_host(const char *name);

/* The same address for the same name, in the host's byte order; 0 once there are too many. */
uint32_t names_address(Names *names, const char *name);

/* The name that an address was given for, or that it has in the hosts file if that name is granted.
 * Otherwise NULL. The result lives as long as `names`. */
const char *names_at(const Names *names, const Endpoint *endpoint);

/* Whether the hosts file gives this address to the machine's own name. */
bool names_is_own(const Names *names, const Endpoint *endpoint);

/* The address of `names->names.items[index]`. */
uint32_t names_address_at(size_t index);
