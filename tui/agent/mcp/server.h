/* The MCP server. It runs nothing itself: each call has a worker, and the server only carries
 * messages, so that it always hears a cancellation.
 *
 *   loop.c  the streams   methods.c  the protocol   flight.c  calls under way   reply.c  answers */
#pragma once

#include "tui/agent/mcp/call.h"
#include "tui/agent/mcp/wire.h"
#include "tui/agent/mcp/worker.h"

/* Serves stdin and stdout until the input ends. */
bool mcp_serve(Arena *arena, const McpSettings *settings, Error *error) MUST_CHECK;

/* The rest is private to those four files. */

enum { MCP_MOST_CALLS = 32, MCP_LONGEST_MESSAGE = 32 * 1024 * 1024 };

/* The responses to one array of requests, which go out together. */
typedef struct {
    Arena *arena;
    json_t *responses;
    size_t holders;
} McpBatch;

/* Where a request's response goes. */
typedef struct {
    json_t *id;
    McpBatch *batch; /* or NULL */
    bool stateless;  /* it is of revision 2026-07-28 or later */
} McpReply;

typedef struct McpServer McpServer;

/* A call under way. It holds its id, its token and its batch. */
typedef struct {
    Arena *arena; /* NULL for a free slot */
    McpServer *server;
    McpReply reply;
    McpWorker worker;
    McpFramer reports;
    json_t *progress_token; /* or NULL */
    int64_t progress;
    const char *status;
    json_t *result;   /* NULL until the worker reports it */
    bool cancelled;   /* nothing more is said of it */
    int64_t since_ms; /* its start, or its cancellation */
    int64_t due_ms;   /* of the next progress notice, or the next signal */
} McpFlight;

struct McpServer {
    Arena *arena;
    const McpSettings *settings;
    Text outbox;
    const char *version; /* agreed by `initialize`, or NULL */
    json_t *listeners;   /* the ids of open subscriptions to the list of tools */
    McpWorker watcher;
    McpFlight flights[MCP_MOST_CALLS];
};

/* reply.c. Each takes over the JSON that it is given, and queues the message. */
void mcp_send(McpServer *server, json_t *message);
void mcp_respond(McpServer *server, const McpReply *reply, json_t *response);
void mcp_answer(McpServer *server, const McpReply *reply, json_t *result);
void mcp_refuse(McpServer *server, const McpReply *reply, RpcCode code, const char *why);
void mcp_batch_release(McpServer *server, McpBatch *batch); /* accepts NULL */
json_t *mcp_identity(Arena *arena);                         /* the server's name and version */

/* methods.c. The first is an McpReceiver for the server. */
void mcp_receive(void *context, json_t *json, const char *problem);
void mcp_announce_tools(McpServer *server);

/* flight.c */
void mcp_flight_start(McpServer *server, const McpReply *reply, const McpMessage *message);
McpFlight *mcp_flight_find(McpServer *server, const json_t *id); /* NULL if none, or cancelled */
void mcp_flight_read(McpFlight *flight);                         /* its worker is readable */
void mcp_flight_tick(McpFlight *flight);                         /* its `due_ms` has come */
void mcp_flight_cancel(McpFlight *flight);
