/* Output for a model: bounded, valid UTF-8, and open about what it leaves out. */
#pragma once

#include "engine/formats/json.h"

/* The start and the end of a stream. */
typedef struct {
    Text head;
    Text tail;
    size_t total;
} McpCapture;

McpCapture mcp_capture_new(Arena *arena);
void mcp_capture_add(McpCapture *capture, const char *bytes, size_t length);
bool mcp_capture_is_cut(const McpCapture *capture);

/* What was kept, with a line in place of what was not. Sets `*replaced` as below. */
const char *mcp_capture_text(Arena *arena, const McpCapture *capture, bool *replaced);

/* Appends the bytes, with U+FFFD for each NUL or invalid one, and then sets `*replaced`. */
void mcp_add_readable(Text *text, const char *bytes, size_t length, bool *replaced);

/* The first position from `at` on that is not inside a character. */
size_t mcp_character_boundary(const Text *text, size_t at);

extern const char MCP_REPLACED_NOTE[];

/* The result of a tool call, which the caller owns, and a further block of text for it. */
json_t *mcp_result(Arena *arena, const char *text, bool is_error);
void mcp_result_add(Arena *arena, json_t *result, const char *text);
