#include "tui/agent/mcp/output.h"

#include "engine/base/utf8.h"

#include <string.h>

enum { KEPT_AT_EACH_END = 16 * 1024, LONGEST_CHARACTER = 4, REPLACEMENT_CHARACTER = 0xfffd };

/* A little more than is shown, so that a character across the cut is whole. */
enum { HELD_AT_EACH_END = KEPT_AT_EACH_END + LONGEST_CHARACTER };

const char MCP_REPLACED_NOTE[] = "NUL bytes and bytes that are not UTF-8 are shown as U+FFFD";

McpCapture mcp_capture_new(Arena *arena)
{
    return (McpCapture){.head = text_new(arena), .tail = text_new(arena)};
}

void mcp_capture_add(McpCapture *capture, const char *bytes, size_t length)
{
    Text *tail = &capture->tail;
    const size_t room = HELD_AT_EACH_END - capture->head.length;
    const size_t first = length < room ? length : room;
    capture->total += length;
    text_add_bytes(&capture->head, bytes, first);
    text_add_bytes(tail, bytes + first, length - first);
    if (tail->length > KEPT_AT_EACH_END) {
        memmove(tail->bytes, tail->bytes + tail->length - KEPT_AT_EACH_END, KEPT_AT_EACH_END);
        text_truncate(tail, KEPT_AT_EACH_END);
    }
}

bool mcp_capture_is_cut(const McpCapture *capture)
{
    return capture->total > capture->head.length + capture->tail.length;
}

size_t mcp_character_boundary(const Text *text, size_t at)
{
    size_t end = at < text->length ? at : text->length;
    while (end < text->length && end < at + LONGEST_CHARACTER - 1 &&
           ((unsigned char)text->bytes[end] & 0xc0U) == 0x80) {
        end++;
    }
    return end;
}

void mcp_add_readable(Text *text, const char *bytes, size_t length, bool *replaced)
{
    for (size_t at = 0; at < length;) {
        uint32_t character = 0;
        const size_t size = utf8_decode(bytes + at, length - at, &character);
        const bool readable = size > 0 && character != 0;
        utf8_add(text, readable ? character : REPLACEMENT_CHARACTER);
        *replaced = *replaced || !readable;
        at += readable ? size : 1;
    }
}

const char *mcp_capture_text(Arena *arena, const McpCapture *capture, bool *replaced)
{
    const Text *head = &capture->head;
    const Text *tail = &capture->tail;
    const bool cut = mcp_capture_is_cut(capture);
    const size_t head_end = cut ? mcp_character_boundary(head, KEPT_AT_EACH_END) : head->length;
    const size_t tail_start = cut ? mcp_character_boundary(tail, 0) : 0;
    Text kept = text_new(arena);
    text_add_bytes(&kept, text_string(head), head_end);
    if (cut) {
        text_addf(&kept, "\n[bailiff: %zu of %zu bytes are left out here]\n",
                  capture->total - head_end - (tail->length - tail_start), capture->total);
    }
    text_add_bytes(&kept, text_string(tail) + tail_start, tail->length - tail_start);
    Text readable = text_new(arena);
    mcp_add_readable(&readable, text_string(&kept), kept.length, replaced);
    return text_string(&readable);
}

void mcp_result_add(Arena *arena, json_t *result, const char *text)
{
    json_t *block = json_new_object(arena);
    json_push(arena, json_object_get(result, "content"), block);
    json_put_string(arena, block, "type", "text");
    json_put_string(arena, block, "text", text);
}

json_t *mcp_result(Arena *arena, const char *text, bool is_error)
{
    json_t *result = json_new_object(arena);
    json_put(arena, result, "content", json_new_array(arena));
    json_put_bool(arena, result, "isError", is_error);
    mcp_result_add(arena, result, text);
    return result;
}
