/* However a client's bytes are split, they are the same messages, and each reply is valid JSON. */
#include "tests/fuzz/harness.h"
#include "tui/agent/mcp/wire.h"

enum { LONGEST_MESSAGE = 512 };

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    (void)scratch; /* no file is involved */
    return arena;
}

static void reply(void *context, json_t *json, const char *problem)
{
    Text *replies = context;
    Arena *arena = replies->arena;
    const McpMessage message = mcp_message_read(json);
    REQUIRE((json == NULL) == (problem != NULL));
    REQUIRE(message.kind != MCP_REQUEST || (message.id && message.method));
    REQUIRE(message.kind != MCP_INVALID || message.problem);
    json_auto_t *error =
        mcp_error(arena, message.id, RPC_INVALID_REQUEST, problem ? problem : message.method, NULL);
    const char *line = json_line(arena, error);
    json_auto_t *read_back = json_loads(line, JSON_ALLOW_NUL, NULL);
    REQUIRE(json_equal(error, read_back));
    text_add(replies, line);
}

static const char *replies_to(Arena *arena, const Text *input, size_t piece)
{
    Text replies = text_new(arena);
    McpFramer framer = {.line = text_new(arena), .limit = LONGEST_MESSAGE};
    for (size_t at = 0; at < input->length; at += piece) {
        mcp_framer_feed(&framer, input->bytes + at, piece, reply, &replies);
        REQUIRE(framer.line.length <= LONGEST_MESSAGE);
    }
    mcp_framer_feed(&framer, "\n", 1, reply, &replies);
    return text_string(&replies);
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    (void)prepared; /* nothing is shared between inputs */
    REQUIRE(str_equal(replies_to(arena, input, 1), replies_to(arena, input, input->length)));
}
