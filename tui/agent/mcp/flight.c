#include "engine/base/clock.h"
#include "tui/agent/mcp/builtin.h"
#include "tui/agent/mcp/declared.h"
#include "tui/agent/mcp/server.h"
#include "tui/format.h"

#include <errno.h>
#include <unistd.h>

enum {
    FIRST_PROGRESS_MS = 1000,
    PROGRESS_INTERVAL_MS = 5000,
    SIGNAL_INTERVAL_MS = 1000,
    PATIENCE_MS = 10000,
    READ_SIZE = 64 * 1024,
};

typedef struct {
    const McpSettings *settings;
    const char *name;
    json_t *arguments;
} Order;

/* In the worker. An empty object stands for an unknown tool. */
static void perform_call(Arena *arena, void *context, int reports)
{
    const Order *order = context;
    McpCall call = {.arena = arena,
                    .settings = order->settings,
                    .arguments = order->arguments,
                    .reports = reports};
    json_t *result = mcp_builtin_call(&call, order->name);
    result = result ? result : mcp_declared_call(&call, order->name);
    engine_close(call.engine);
    mcp_call_report(&call, result ? result : json_new_object(arena));
}

static McpFlight *find_free_slot(McpServer *server)
{
    for (size_t i = 0; i < MCP_MOST_CALLS; i++) {
        if (!server->flights[i].arena) {
            return &server->flights[i];
        }
    }
    return NULL;
}

static void occupy(McpFlight *flight, McpServer *server, const McpReply *reply, json_t *token)
{
    flight->arena = arena_child(server->arena);
    flight->server = server;
    flight->reply = *reply;
    flight->reports = (McpFramer){.line = text_new(flight->arena), .limit = MCP_LONGEST_MESSAGE};
    flight->progress_token = json_incref(token);
    flight->status = "running";
    flight->since_ms = clock_steady_ms();
    flight->due_ms = flight->since_ms + FIRST_PROGRESS_MS;
    json_incref(reply->id);
    if (reply->batch) {
        reply->batch->holders++;
    }
}

void mcp_flight_start(McpServer *server, const McpReply *reply, const McpMessage *message)
{
    AUTO_ARENA Arena *scratch = arena_child(server->arena);
    Order order = {.settings = server->settings,
                   .name = mcp_plain_string(json_object_get(message->params, "name")),
                   .arguments = json_object_get(message->params, "arguments")};
    if (!order.name ||
        (order.arguments && !json_is_object(order.arguments) && !json_is_null(order.arguments))) {
        mcp_refuse(server, reply, RPC_INVALID_PARAMS,
                   "expected a \"name\" string, and \"arguments\" as an object");
        return;
    }
    McpFlight *flight = find_free_slot(server);
    Error error;
    if (!flight) {
        const char *why = str_format(
            scratch, "[bailiff: %d calls are under way; nothing ran. Call again when one ends]",
            MCP_MOST_CALLS);
        mcp_answer(server, reply, mcp_result(scratch, why, true));
    } else if (mcp_worker_start(&flight->worker, perform_call, &order, &error)) {
        occupy(flight, server, reply, message->progress_token);
    } else {
        mcp_refuse(server, reply, RPC_INTERNAL_ERROR, error.message);
    }
}

McpFlight *mcp_flight_find(McpServer *server, const json_t *id)
{
    for (size_t i = 0; i < MCP_MOST_CALLS; i++) {
        McpFlight *flight = &server->flights[i];
        if (flight->arena && !flight->cancelled && json_equal(flight->reply.id, id)) {
            return flight;
        }
    }
    return NULL;
}

static void send_progress(McpFlight *flight)
{
    const int64_t now_ms = clock_steady_ms();
    flight->due_ms = now_ms + PROGRESS_INTERVAL_MS;
    if (!flight->progress_token || flight->cancelled) {
        return;
    }
    AUTO_ARENA Arena *scratch = arena_child(flight->arena);
    json_t *params = json_new_object(scratch);
    json_put(scratch, params, "progressToken", json_incref(flight->progress_token));
    json_put_number(scratch, params, "progress", ++flight->progress);
    json_put_string(scratch, params, "message",
                    str_format(scratch, "%s (%s)", flight->status,
                               format_duration(scratch, now_ms - flight->since_ms)));
    mcp_send(flight->server, mcp_notification(scratch, "notifications/progress", params));
}

static void receive_report(void *context, json_t *report, const char *problem)
{
    (void)problem; /* a garbled result is a missing one */
    McpFlight *flight = context;
    if (json_is_string(report)) {
        flight->status = json_as_string(flight->arena, report);
        send_progress(flight);
    } else if (!flight->result) {
        flight->result = json_incref(report);
    }
}

static void answer(const McpFlight *flight)
{
    if (!flight->result) {
        mcp_refuse(flight->server, &flight->reply, RPC_INTERNAL_ERROR,
                   "the call's process ended without a result; 'bailiff audit' shows what ran");
    } else if (json_object_size(flight->result) == 0) {
        mcp_refuse(flight->server, &flight->reply, RPC_INVALID_PARAMS,
                   "unknown tool; tools/list names those that there are");
    } else {
        mcp_answer(flight->server, &flight->reply, json_incref(flight->result));
    }
}

/* The answer waits until now, so that a client that has it can count on the slot being free. */
static void land(McpFlight *flight)
{
    mcp_worker_reap(&flight->worker);
    if (!flight->cancelled) {
        answer(flight);
    }
    json_decref(flight->result);
    mcp_batch_release(flight->server, flight->reply.batch);
    json_decref(flight->reply.id);
    json_decref(flight->progress_token);
    arena_free(flight->arena);
    *flight = (McpFlight){0};
}

void mcp_flight_read(McpFlight *flight)
{
    char chunk[READ_SIZE];
    const ssize_t length = read(flight->worker.reports, chunk, sizeof chunk);
    if (length > 0) {
        mcp_framer_feed(&flight->reports, chunk, (size_t)length, receive_report, flight);
    } else if (length == 0 || errno != EINTR) {
        land(flight);
    }
}

void mcp_flight_tick(McpFlight *flight)
{
    if (!flight->cancelled) {
        send_progress(flight);
        return;
    }
    /* Repeated, because a signal that arrives as one sandbox gives way to another is dropped. */
    const int64_t now_ms = clock_steady_ms();
    mcp_worker_stop(&flight->worker, now_ms - flight->since_ms >= PATIENCE_MS);
    flight->due_ms = now_ms + SIGNAL_INTERVAL_MS;
}

void mcp_flight_cancel(McpFlight *flight)
{
    if (!flight->cancelled) {
        flight->cancelled = true;
        flight->since_ms = clock_steady_ms();
        mcp_flight_tick(flight);
    }
}
