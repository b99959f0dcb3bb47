/* A tool's arguments, described once: the same table makes its JSON schema and checks a call. */
#pragma once

#include "engine/formats/json.h"

typedef enum {
    ARGUMENT_STRING,
    ARGUMENT_CONTENT, /* a string that may hold NULs */
    ARGUMENT_STRINGS,
    ARGUMENT_SECONDS,
    ARGUMENT_OFFSET,
    ARGUMENT_ID,
    ARGUMENT_PORTS,
    ARGUMENT_SWITCH,
} ArgumentType;

/* A table of these ends with a zeroed one. */
typedef struct {
    const char *name;
    ArgumentType type;
    bool required;
    const char *description;
} McpArgument;

/* An entry of tools/list. The caller owns it. */
json_t *mcp_describe_tool(Arena *arena, const char *name, const char *description,
                          const McpArgument *arguments);

/* Fails on an argument that is unknown, missing or of the wrong type. A null counts as absent. */
bool mcp_check_arguments(Arena *arena, const McpArgument *arguments, json_t *given, Error *error)
    MUST_CHECK;
