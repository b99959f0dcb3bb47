#include "tui/agent/mcp/builtin.h"
#include "tui/agent/mcp/declared.h"
#include "tui/agent/mcp/server.h"
#include "tui/cli/output.h"

#include <string.h>

enum { MOST_LISTENERS = 32, LARGEST_BATCH = 1024 };

/* Newest first. The first has no handshake, and each of its requests names it. */
static const char *const VERSIONS[] = {"2026-07-28", "2025-11-25", "2025-06-18",
                                       "2025-03-26", "2024-11-05", NULL};
static const char *const *const HANDSHAKE_VERSIONS = VERSIONS + 1;
static const char FIRST_WITHOUT_BATCHES[] = "2025-06-18";

static const char TOOLS_CHANGED[] = "notifications/tools/list_changed";

typedef struct {
    McpServer *server;
    Arena *arena; /* for this message alone */
    McpMessage message;
    McpReply reply;
} Exchange;

static json_t *introduction(const Exchange *exchange)
{
    Arena *arena = exchange->arena;
    json_t *result = json_new_object(arena);
    json_t *capabilities = mcp_put_object(arena, result, "capabilities");
    json_put_bool(arena, mcp_put_object(arena, capabilities, "tools"), "listChanged", true);
    json_put_string(arena, result, "instructions",
                    str_format(arena,
                               "These tools work in a sandbox, on the workspace %s. Its owner "
                               "approves whatever policy does not allow, so give a reason, and "
                               "request only the access that you need.",
                               exchange->server->settings->workspace));
    return result;
}

static void forbid_caching(Arena *arena, json_t *result)
{
    json_put_number(arena, result, "ttlMs", 0);
    json_put_string(arena, result, "cacheScope", "private");
}

static void initialize(Exchange *exchange)
{
    const json_t *wanted = json_object_get(exchange->message.params, "protocolVersion");
    const char *name = mcp_plain_string(wanted);
    const int known = name ? str_index(HANDSHAKE_VERSIONS, name) : -1;
    exchange->server->version = HANDSHAKE_VERSIONS[known < 0 ? 0 : known];
    json_t *result = introduction(exchange);
    json_put_string(exchange->arena, result, "protocolVersion", exchange->server->version);
    json_put(exchange->arena, result, "serverInfo", mcp_identity(exchange->arena));
    mcp_answer(exchange->server, &exchange->reply, result);
}

static void discover(Exchange *exchange)
{
    const Strings versions = strings_from_array(exchange->arena, VERSIONS);
    json_t *result = introduction(exchange);
    json_put_strings(exchange->arena, result, "supportedVersions", &versions);
    forbid_caching(exchange->arena, result);
    exchange->reply.stateless = true;
    mcp_answer(exchange->server, &exchange->reply, result);
}

static void ping(Exchange *exchange)
{
    mcp_answer(exchange->server, &exchange->reply, json_new_object(exchange->arena));
}

typedef struct {
    const Host *host;
    const char *state;
} ToolWatch;

static void run_watcher(Arena *arena, void *context, int reports)
{
    const ToolWatch *watch = context;
    mcp_declared_watch(arena, watch->host, watch->state, reports);
}

/* The state is read here and not in the watcher, so that no change after this request is missed. */
static void watch_tools(const Exchange *exchange)
{
    McpServer *server = exchange->server;
    if (server->watcher.reports >= 0) {
        return;
    }
    const Host *host = &server->settings->host;
    ToolWatch watch = {host, mcp_declared_state(exchange->arena, host)};
    Error error;
    if (!mcp_worker_start(&server->watcher, run_watcher, &watch, &error)) {
        print_notice(exchange->arena, "changes to the tools go unannounced: %s", error.message);
    }
}

/* Whatever is broken, the built-in tools are listed: calling one tells the model the cause. */
static void list_tools(Exchange *exchange)
{
    Arena *arena = exchange->arena;
    json_t *result = json_new_object(arena);
    json_t *tools = json_new_array(arena);
    json_put(arena, result, "tools", tools);
    mcp_builtin_describe(arena, tools);
    if (exchange->reply.stateless) {
        forbid_caching(arena, result);
    } else {
        watch_tools(exchange);
    }
    Error error;
    if (!mcp_declared_describe(arena, exchange->server->settings, tools, &error)) {
        print_notice(arena, "declared tools are not listed: %s", error.message);
    }
    mcp_answer(exchange->server, &exchange->reply, result);
}

static void call_tool(Exchange *exchange)
{
    mcp_flight_start(exchange->server, &exchange->reply, &exchange->message);
}

static json_t *subscription_params(Arena *arena, json_t *id)
{
    json_t *params = json_new_object(arena);
    json_put(arena, mcp_put_object(arena, params, "_meta"),
             "io.modelcontextprotocol/subscriptionId", json_incref(id));
    return params;
}

/* The request stays open, and has no response. */
static void subscribe(Exchange *exchange)
{
    Arena *arena = exchange->arena;
    McpServer *server = exchange->server;
    if (json_array_size(server->listeners) == MOST_LISTENERS) {
        mcp_refuse(server, &exchange->reply, RPC_INTERNAL_ERROR, "too many open subscriptions");
        return;
    }
    json_t *params = subscription_params(arena, exchange->reply.id);
    json_t *honoured = mcp_put_object(arena, params, "notifications");
    const json_t *wanted = json_object_get(exchange->message.params, "notifications");
    if (json_get_bool(wanted, "toolsListChanged")) {
        json_put_bool(arena, honoured, "toolsListChanged", true);
        json_push(arena, server->listeners, json_incref(exchange->reply.id));
        watch_tools(exchange);
    }
    mcp_send(server, mcp_notification(arena, "notifications/subscriptions/acknowledged", params));
}

void mcp_announce_tools(McpServer *server)
{
    Arena *arena = server->arena;
    if (server->version) {
        mcp_send(server, mcp_notification(arena, TOOLS_CHANGED, json_new_object(arena)));
    }
    for (size_t i = 0; i < json_array_size(server->listeners); i++) {
        json_t *params = subscription_params(arena, json_array_get(server->listeners, i));
        mcp_send(server, mcp_notification(arena, TOOLS_CHANGED, params));
    }
}

static void cancel(McpServer *server, const json_t *id)
{
    McpFlight *flight = mcp_flight_find(server, id);
    if (flight) {
        mcp_flight_cancel(flight);
    }
    for (size_t i = json_array_size(server->listeners); i-- > 0;) {
        if (json_equal(json_array_get(server->listeners, i), id)) {
            (void)json_array_remove(server->listeners, i); /* the index is valid */
        }
    }
}

static void refuse_version(const Exchange *exchange)
{
    Arena *arena = exchange->arena;
    const Strings versions = strings_from_array(arena, VERSIONS);
    json_t *data = json_new_object(arena);
    json_put_strings(arena, data, "supported", &versions);
    json_put_string(arena, data, "requested", exchange->message.version);
    mcp_respond(exchange->server, &exchange->reply,
                mcp_error(arena, exchange->reply.id, RPC_UNSUPPORTED_VERSION,
                          "unsupported protocol version", data));
}

static void serve_request(Exchange *exchange)
{
    static const struct {
        const char *name;
        void (*serve)(Exchange *exchange);
    } METHODS[] = {
        {"initialize", initialize},
        {"server/discover", discover},
        {"ping", ping},
        {"tools/list", list_tools},
        {"tools/call", call_tool},
        {"subscriptions/listen", subscribe},
    };
    const McpMessage *message = &exchange->message;
    if (message->version && str_index(VERSIONS, message->version) < 0) {
        refuse_version(exchange);
        return;
    }
    if (mcp_flight_find(exchange->server, message->id)) {
        mcp_refuse(exchange->server, &exchange->reply, RPC_INVALID_REQUEST,
                   "a call with this id is under way");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(METHODS); i++) {
        if (str_equal(METHODS[i].name, message->method)) {
            METHODS[i].serve(exchange);
            return;
        }
    }
    mcp_refuse(exchange->server, &exchange->reply, RPC_UNKNOWN_METHOD,
               str_format(exchange->arena, "unknown method '%.100s'", message->method));
}

static void receive_one(McpServer *server, const json_t *json, McpBatch *batch)
{
    AUTO_ARENA Arena *scratch = arena_child(server->arena);
    const McpMessage message = mcp_message_read(json);
    Exchange exchange = {.server = server,
                         .arena = scratch,
                         .message = message,
                         .reply = {message.id, batch, str_equal(message.version, VERSIONS[0])}};
    if (message.kind == MCP_INVALID) {
        mcp_refuse(server, &exchange.reply, RPC_INVALID_REQUEST, message.problem);
    } else if (message.kind == MCP_REQUEST) {
        serve_request(&exchange);
    } else if (str_equal(message.method, "notifications/cancelled")) {
        cancel(server, json_object_get(message.params, "requestId"));
    }
}

static void receive_batch(McpServer *server, const json_t *messages)
{
    const size_t count = json_array_size(messages);
    if (server->version && strcmp(server->version, FIRST_WITHOUT_BATCHES) >= 0) {
        mcp_refuse(server, &(McpReply){0}, RPC_INVALID_REQUEST, "this revision has no batches");
        return;
    }
    if (count == 0 || count > LARGEST_BATCH) {
        mcp_refuse(server, &(McpReply){0}, RPC_INVALID_REQUEST, "the batch is empty or too large");
        return;
    }
    Arena *arena = arena_child(server->arena);
    McpBatch *batch = ARENA_NEW(arena, McpBatch);
    *batch = (McpBatch){.arena = arena, .responses = json_new_array(arena), .holders = 1};
    for (size_t i = 0; i < count; i++) {
        receive_one(server, json_array_get(messages, i), batch);
    }
    mcp_batch_release(server, batch);
}

void mcp_receive(void *context, json_t *json, const char *problem)
{
    McpServer *server = context;
    if (!json) {
        mcp_refuse(server, &(McpReply){0}, RPC_PARSE_ERROR, problem);
    } else if (json_is_array(json)) {
        receive_batch(server, json);
    } else {
        receive_one(server, json, NULL);
    }
}
