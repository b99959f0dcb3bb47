/* What the server sends, alone or as part of a batch. */
#include "tui/agent/mcp/server.h"

void mcp_send(McpServer *server, json_t *message)
{
    AUTO_ARENA Arena *scratch = arena_child(server->arena);
    text_add(&server->outbox, json_line(scratch, message));
    text_add_char(&server->outbox, '\n');
    json_decref(message);
}

void mcp_respond(McpServer *server, const McpReply *reply, json_t *response)
{
    if (reply->batch) {
        json_push(server->arena, reply->batch->responses, response);
    } else {
        mcp_send(server, response);
    }
}

json_t *mcp_identity(Arena *arena)
{
    json_t *info = json_new_object(arena);
    json_put_string(arena, info, "name", "bailiff");
    json_put_string(arena, info, "version", BAILIFF_VERSION);
    return info;
}

void mcp_answer(McpServer *server, const McpReply *reply, json_t *result)
{
    Arena *arena = server->arena;
    if (reply->stateless) {
        json_put_string(arena, result, "resultType", "complete");
        json_put(arena, mcp_put_object(arena, result, "_meta"),
                 "io.modelcontextprotocol/serverInfo", mcp_identity(arena));
    }
    mcp_respond(server, reply, mcp_response(arena, reply->id, result));
}

void mcp_refuse(McpServer *server, const McpReply *reply, RpcCode code, const char *why)
{
    AUTO_ARENA Arena *scratch = arena_child(server->arena);
    mcp_respond(server, reply, mcp_error(scratch, reply->id, code, why, NULL));
}

void mcp_batch_release(McpServer *server, McpBatch *batch)
{
    if (!batch || --batch->holders > 0) {
        return;
    }
    if (json_array_size(batch->responses) > 0) {
        mcp_send(server, json_incref(batch->responses));
    }
    json_decref(batch->responses);
    arena_free(batch->arena);
}
