#include "tui/agent/mcp/running.h"

#include "engine/admin/running.h"

#include <inttypes.h>

static json_t *summarise(const McpCall *call, const Record *record)
{
    static const char *const FIELDS[] = {"id",        "command",    "outcome",
                                         "exit_code", "background", "ports"};
    json_auto_t *whole = running_to_json(call->engine, call->arena, record);
    json_t *summary = json_new_object(call->arena);
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
        json_put(call->arena, summary, FIELDS[i], json_incref(json_object_get(whole, FIELDS[i])));
    }
    return summary;
}

static json_t *result_of(Arena *arena, json_t *fields)
{
    json_t *result = mcp_result(arena, json_line(arena, fields), false);
    json_put(arena, result, "structuredContent", fields);
    return result;
}

static json_t *show_one(McpCall *call, int64_t id)
{
    Arena *arena = call->arena;
    Record record;
    Text output = text_new(arena);
    if (!running_show(call->engine, arena, call->settings->session, id, &record, &output,
                      &call->error)) {
        return mcp_call_failure(call);
    }
    McpCapture capture = mcp_capture_new(arena);
    mcp_capture_add(&capture, text_string(&output), output.length);
    json_t *fields = summarise(call, &record);
    json_put_string(arena, fields, "output", mcp_capture_text(arena, &capture, &(bool){false}));
    return result_of(arena, fields);
}

json_t *mcp_running_list(McpCall *call)
{
    Arena *arena = call->arena;
    if (json_is_integer(json_object_get(call->arguments, "id"))) {
        return show_one(call, json_get_number(call->arguments, "id"));
    }
    Records runs = {0};
    if (!running_list(call->engine, arena, call->settings->session, &runs, &call->error)) {
        return mcp_call_failure(call);
    }
    json_t *fields = json_new_object(arena);
    json_t *list = json_new_array(arena);
    json_put(arena, fields, "runs", list);
    for (size_t i = 0; i < runs.count; i++) {
        json_push(arena, list, summarise(call, &runs.items[i]));
    }
    return result_of(arena, fields);
}

json_t *mcp_running_stop(McpCall *call)
{
    const int64_t id = json_get_number(call->arguments, "id");
    if (!running_stop(call->engine, call->arena, call->settings->session, id, &call->error)) {
        return mcp_call_failure(call);
    }
    return mcp_result(call->arena, str_format(call->arena, "stopped %" PRId64, id), false);
}
