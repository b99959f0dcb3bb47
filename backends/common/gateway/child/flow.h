/* One direction of a relayed connection. It has no buffer: bytes stay in the source socket until
 * the other one has taken them, so a slow reader holds the writer back and costs no memory. */
#pragma once

#include "backends/common/gateway/child/conduit.h"

#include <stdint.h>

enum { FLOW_SCRATCH_SIZE = 64 * 1024, FLOW_CONDUITS = 8 };

/* What all the flows of the relay process take turns with. */
typedef struct {
    Conduit conduits[FLOW_CONDUITS];
    char scratch[FLOW_SCRATCH_SIZE];
} FlowTools;

typedef enum {
    FLOW_READING,
    FLOW_WRITING, /* the destination is full */
    FLOW_ENDED,   /* and the end is passed on, or the destination takes no more */
    FLOW_BROKEN,  /* the source failed */
} FlowState;

typedef struct {
    FlowState state;
    int64_t bytes;
    const char *preface; /* borrowed; goes out first */
    size_t preface_length;
    Conduit *conduit; /* only while it holds bytes of this flow */
} Flow;

/* Moves what it can, once. */
void flow_advance(Flow *flow, FlowTools *tools, int from, int to);

/* Drops whatever is under way. */
void flow_release(Flow *flow);
