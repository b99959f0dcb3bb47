#include "tui/agent/mcp/schema.h"

#include "tui/agent/mcp/wire.h"

enum { MOST_SECONDS = 365 * 24 * 3600 };

static const struct {
    const char *json_type;
    const char *expected;
} TYPES[] = {
    [ARGUMENT_STRING] = {"string", "a string without NUL characters"},
    [ARGUMENT_CONTENT] = {"string", "a string"},
    [ARGUMENT_STRINGS] = {"array", "an array of strings without NUL characters"},
    [ARGUMENT_SECONDS] = {"number", "a number of seconds, above zero and up to a year"},
    [ARGUMENT_OFFSET] = {"integer", "a whole number, zero or more"},
    [ARGUMENT_ID] = {"integer", "the id of a request"},
    [ARGUMENT_PORTS] = {"array", "an array of port numbers"},
    [ARGUMENT_SWITCH] = {"boolean", "true or false"},
};

json_t *mcp_describe_tool(Arena *arena, const char *name, const char *description,
                          const McpArgument *arguments)
{
    json_t *tool = json_new_object(arena);
    json_put_string(arena, tool, "name", name);
    json_put_string(arena, tool, "description", description);
    json_t *schema = mcp_put_object(arena, tool, "inputSchema");
    json_put_string(arena, schema, "type", "object");
    json_t *properties = mcp_put_object(arena, schema, "properties");
    Strings required = {0};
    for (const McpArgument *argument = arguments; argument->name; argument++) {
        json_t *property = mcp_put_object(arena, properties, argument->name);
        json_put_string(arena, property, "type", TYPES[argument->type].json_type);
        json_put_string(arena, property, "description", argument->description);
        if (argument->type == ARGUMENT_STRINGS || argument->type == ARGUMENT_PORTS) {
            json_put_string(arena, mcp_put_object(arena, property, "items"), "type",
                            argument->type == ARGUMENT_PORTS ? "integer" : "string");
        }
        if (argument->required) {
            strings_push(arena, &required, argument->name);
        }
    }
    json_put_strings(arena, schema, "required", &required);
    json_put_bool(arena, schema, "additionalProperties", false);
    return tool;
}

static bool has_type(const json_t *value, ArgumentType type)
{
    switch (type) {
    case ARGUMENT_STRING:
        return mcp_plain_string(value) != NULL;
    case ARGUMENT_CONTENT:
        return json_is_string(value);
    case ARGUMENT_SECONDS:
        return json_number_value(value) > 0 && json_number_value(value) <= MOST_SECONDS;
    case ARGUMENT_SWITCH:
        return json_is_boolean(value);
    case ARGUMENT_ID:
    case ARGUMENT_OFFSET:
        return json_is_integer(value) && json_integer_value(value) >= 0;
    case ARGUMENT_STRINGS:
    case ARGUMENT_PORTS:
        break;
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *item = json_array_get(value, i);
        if (type == ARGUMENT_PORTS ? !json_is_integer(item) : !mcp_plain_string(item)) {
            return false;
        }
    }
    return json_is_array(value);
}

static bool check_names(Arena *arena, const McpArgument *arguments, json_t *given, Error *error)
{
    Strings names = {0};
    for (const McpArgument *argument = arguments; argument->name; argument++) {
        strings_push(arena, &names, argument->name);
    }
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at)) {
        if (!strings_contain(&names, json_object_iter_key(at))) {
            return error_set(error, "unknown argument '%.100s'; this tool takes %s",
                             json_object_iter_key(at), strings_join(arena, &names, ", "));
        }
    }
    return true;
}

bool mcp_check_arguments(Arena *arena, const McpArgument *arguments, json_t *given, Error *error)
{
    if (!check_names(arena, arguments, given, error)) {
        return false;
    }
    for (const McpArgument *argument = arguments; argument->name; argument++) {
        const json_t *value = json_object_get(given, argument->name);
        const bool absent = !value || json_is_null(value);
        if (absent ? argument->required : !has_type(value, argument->type)) {
            return error_set(error, "the argument '%s' %s %s", argument->name,
                             absent ? "is missing; give" : "must be",
                             TYPES[argument->type].expected);
        }
    }
    return true;
}
