#include "backends/common/gateway/child/flow.h"

#include "backends/common/gateway/sockets.h"

#include <sys/socket.h>

/* A conduit costs two descriptors, and pays only for a large transfer. */
enum { BULK_BYTES = 256 * 1024 };

static Conduit *take_conduit(FlowTools *tools)
{
    for (size_t i = 0; i < FLOW_CONDUITS; i++) {
        Conduit *conduit = &tools->conduits[i];
        if (!conduit->taken) {
            conduit->taken = conduit->open || conduit_open(conduit);
            return conduit->taken ? conduit : NULL;
        }
    }
    return NULL;
}

void flow_release(Flow *flow)
{
    if (flow->conduit == NULL) {
        return;
    }
    if (flow->conduit->held > 0) {
        conduit_close(flow->conduit);
    }
    flow->conduit->taken = false;
    flow->conduit = NULL;
}

/* Takes in the result of a read. True when it gave bytes. */
static bool note_read(Flow *flow, ssize_t count, int to)
{
    if (count == 0) {
        (void)shutdown(to, SHUT_WR); /* it may be gone already */
        flow->state = FLOW_ENDED;
    } else if (count < 0) {
        flow->state = socket_would_block() ? FLOW_READING : FLOW_BROKEN;
    }
    return count > 0;
}

/* Takes in the result of a write, and returns how many bytes went. */
static size_t note_write(Flow *flow, ssize_t count, size_t offered)
{
    if (count < 0) {
        flow->state = socket_would_block() ? FLOW_WRITING : FLOW_ENDED;
        return 0;
    }
    flow->bytes += count;
    flow->state = (size_t)count < offered ? FLOW_WRITING : FLOW_READING;
    return (size_t)count;
}

static void send_preface(Flow *flow, int to)
{
    const size_t length = flow->preface_length;
    const size_t sent = note_write(flow, socket_send(to, flow->preface, length), length);
    flow->preface += sent;
    flow->preface_length -= sent;
}

static void copy(Flow *flow, char scratch[FLOW_SCRATCH_SIZE], int from, int to)
{
    const ssize_t seen = recv(from, scratch, FLOW_SCRATCH_SIZE, MSG_PEEK);
    if (!note_read(flow, seen, to)) {
        return;
    }
    const size_t sent = note_write(flow, socket_send(to, scratch, (size_t)seen), (size_t)seen);
    if (sent > 0 && recv(from, scratch, sent, 0) != (ssize_t)sent) {
        flow->state = FLOW_BROKEN;
    }
}

static void pass_through_conduit(Flow *flow, int from, int to)
{
    Conduit *conduit = flow->conduit;
    if (conduit->held > 0 || note_read(flow, conduit_fill(conduit, from), to)) {
        const size_t offered = conduit->held;
        note_write(flow, conduit_empty(conduit, to), offered);
    }
    if (flow->state != FLOW_WRITING) {
        flow_release(flow);
    }
}

void flow_advance(Flow *flow, FlowTools *tools, int from, int to)
{
    if (flow->preface_length > 0) {
        send_preface(flow, to);
        return;
    }
    const bool fresh = flow->conduit == NULL;
    if (fresh && flow->bytes >= BULK_BYTES) {
        flow->conduit = take_conduit(tools);
    }
    const int64_t before = flow->bytes;
    if (flow->conduit != NULL) {
        pass_through_conduit(flow, from, to);
    }
    /* Also when a conduit found nothing to read: splicing stops short at TCP's urgent mark. */
    if (fresh && flow->conduit == NULL && flow->bytes == before && flow->state <= FLOW_WRITING) {
        copy(flow, tools->scratch, from, to);
    }
}
