/* What a child of the gateway gives up for good: files, programs, privileges, other processes, and
 * every descriptor but the first three. */
#pragma once

#include "engine/base/error.h"

typedef enum {
    CONFINE_RELAY,  /* it can use only the sockets that it is given */
    CONFINE_LOOKUP, /* it can make IP sockets, to ask name servers */
} ChildConfinement;

/* Fails with errno set. */
bool child_confine(ChildConfinement confinement) MUST_CHECK;
