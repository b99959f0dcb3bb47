/* System-call filters. Their rules are in generate/filters.c, which compiles them when Bailiff is
 * built, so a run only has to load them. */
#pragma once

#include <linux/filter.h>

typedef enum {
    FILTER_COMMON,          /* for every confined command */
    FILTER_NO_FORK,         /* threads still work */
    FILTER_NO_HOST_OBJECTS, /* those that namespaces would hide and Landlock does not */
    FILTER_NO_NETWORK,
    FILTER_ONLY_TCP,        /* and only by connect(), so that Landlock's port rules see it */
    FILTER_NO_UNIX_SOCKETS, /* but for connected pairs */
    FILTER_NO_BROADCAST,    /* kill(-1) */
    FILTER_NO_TRUNCATE,     /* without a descriptor open for writing */
    FILTER_RELAY, /* this and the next list what is allowed: see gateway/child/confine.h */
    FILTER_LOOKUP,
    FILTER_COUNT,
} Filter;

#define FILTER_BIT(filter) (1U << (filter))

extern const struct sock_fprog FILTER_PROGRAMS[FILTER_COUNT];
