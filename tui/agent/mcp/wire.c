#include "tui/agent/mcp/wire.h"

#include "engine/base/utf8.h"

#include <string.h>

static void deliver(const McpFramer *framer, McpReceiver receive, void *context)
{
    AUTO_ARENA Arena *scratch = arena_child(framer->line.arena);
    if (framer->too_long) {
        receive(context, NULL,
                str_format(scratch, "the message is longer than %zu bytes", framer->limit));
        return;
    }
    const char *line = text_string(&framer->line);
    size_t start = (size_t)(utf8_skip_mark(line) - line);
    start += strspn(line + start, " \t\r");
    if (start == framer->line.length) {
        return;
    }
    json_error_t problem;
    json_auto_t *message =
        json_loadb(line + start, framer->line.length - start,
                   JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_ANY, &problem);
    receive(context, message, message ? NULL : str_format(scratch, "not JSON: %s", problem.text));
}

void mcp_framer_feed(McpFramer *framer, const char *bytes, size_t length, McpReceiver receive,
                     void *context)
{
    for (size_t at = 0; at < length;) {
        const char *newline = memchr(bytes + at, '\n', length - at);
        const size_t piece = newline ? (size_t)(newline - bytes) - at : length - at;
        framer->too_long = framer->too_long || piece > framer->limit - framer->line.length;
        text_add_bytes(&framer->line, bytes + at, framer->too_long ? 0 : piece);
        at += piece + 1;
        if (newline) {
            deliver(framer, receive, context);
            text_truncate(&framer->line, 0);
            framer->too_long = false;
        }
    }
}

const char *mcp_plain_string(const json_t *value)
{
    const char *string = json_string_value(value);
    return string && strlen(string) == json_string_length(value) ? string : NULL;
}

static json_t *get_identifier(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_string(value) || json_is_integer(value) ? value : NULL;
}

static const char *find_problem(const json_t *json, const McpMessage *message)
{
    const json_t *params = json_object_get(json, "params");
    if (!str_equal(mcp_plain_string(json_object_get(json, "jsonrpc")), "2.0")) {
        return "expected an object with \"jsonrpc\": \"2.0\"";
    }
    if (!message->method) {
        return "expected a \"method\" string";
    }
    if (!message->id && json_object_get(json, "id")) {
        return "\"id\" must be a string or an integer";
    }
    return params && !json_is_null(params) && !message->params ? "\"params\" must be an object"
                                                               : NULL;
}

McpMessage mcp_message_read(const json_t *json)
{
    json_t *params = json_object_get(json, "params");
    const json_t *meta = json_object_get(params, "_meta");
    McpMessage message = {
        .id = get_identifier(json, "id"),
        .method = mcp_plain_string(json_object_get(json, "method")),
        .params = json_is_object(params) ? params : NULL,
        .progress_token = get_identifier(meta, "progressToken"),
        .version =
            mcp_plain_string(json_object_get(meta, "io.modelcontextprotocol/protocolVersion")),
    };
    if (!message.method && (json_object_get(json, "result") || json_object_get(json, "error"))) {
        message.kind = MCP_RESPONSE;
        return message;
    }
    message.problem = find_problem(json, &message);
    if (message.problem) {
        message.kind = MCP_INVALID;
    } else {
        message.kind = message.id ? MCP_REQUEST : MCP_NOTIFICATION;
    }
    return message;
}

json_t *mcp_put_object(Arena *arena, json_t *parent, const char *key)
{
    json_t *child = json_new_object(arena);
    json_put(arena, parent, key, child);
    return child;
}

static json_t *envelope(Arena *arena, const char *key, json_t *value)
{
    json_t *message = json_new_object(arena);
    json_put_string(arena, message, "jsonrpc", "2.0");
    json_put(arena, message, key, value);
    return message;
}

json_t *mcp_response(Arena *arena, json_t *id, json_t *result)
{
    json_t *message = envelope(arena, "id", json_incref(id));
    json_put(arena, message, "result", result);
    return message;
}

json_t *mcp_error(Arena *arena, json_t *id, RpcCode code, const char *message, json_t *data)
{
    json_t *response = envelope(arena, "id", id ? json_incref(id) : json_null());
    json_t *error = mcp_put_object(arena, response, "error");
    json_put_number(arena, error, "code", code);
    json_put_string(arena, error, "message", message);
    if (data) {
        json_put(arena, error, "data", data);
    }
    return response;
}

json_t *mcp_notification(Arena *arena, const char *method, json_t *params)
{
    json_t *message = envelope(arena, "method", json_new_bytes(arena, method, strlen(method)));
    json_put(arena, message, "params", params);
    return message;
}
