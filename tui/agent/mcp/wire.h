/* JSON-RPC as MCP carries it on a stream: one message a line. No input or output happens here. */
#pragma once

#include "engine/formats/json.h"

typedef enum {
    RPC_OK = 0,
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_UNKNOWN_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
    RPC_UNSUPPORTED_VERSION = -32022,
} RpcCode;

/* Gathers lines from pieces of any size, in bounded memory. */
typedef struct {
    Text line;
    size_t limit;
    bool too_long;
} McpFramer;

/* Borrows `message`, which is NULL for a line that is too long or not JSON; `problem` says why. */
typedef void (*McpReceiver)(void *context, json_t *message, const char *problem);

/* Calls `receive` for each line that these bytes complete, except blank ones. */
void mcp_framer_feed(McpFramer *framer, const char *bytes, size_t length, McpReceiver receive,
                     void *context);

typedef enum { MCP_REQUEST, MCP_NOTIFICATION, MCP_RESPONSE, MCP_INVALID } McpKind;

/* Everything is borrowed from the JSON that it was read from. */
typedef struct {
    McpKind kind;
    json_t *id; /* a string or an integer, or NULL */
    const char *method;
    json_t *params;         /* an object, or NULL */
    json_t *progress_token; /* like the id */
    const char *version;    /* named by the request itself, as from 2026-07-28; or NULL */
    const char *problem;    /* of an invalid one */
} McpMessage;

McpMessage mcp_message_read(const json_t *json);

/* Lends a string's content. NULL for another type, and for a string that holds a NUL. */
const char *mcp_plain_string(const json_t *value);

/* Each makes a message, borrows `id`, and takes over its last argument. `id` and `data` may be
 * NULL. */
json_t *mcp_response(Arena *arena, json_t *id, json_t *result);
json_t *mcp_error(Arena *arena, json_t *id, RpcCode code, const char *message, json_t *data);
json_t *mcp_notification(Arena *arena, const char *method, json_t *params);

/* Adds an empty object to `parent`, and lends it. */
json_t *mcp_put_object(Arena *arena, json_t *parent, const char *key);
