#include "tui/agent/mcp/builtin.h"

#include "engine/base/clock.h"
#include "engine/base/escape.h"
#include "engine/pipeline/pipeline.h"
#include "engine/pipeline/subjects/file_access.h"
#include "engine/pipeline/subjects/snippet.h"
#include "tui/agent/mcp/running.h"
#include "tui/agent/mcp/schema.h"
#include "tui/agent/mcp/wire.h"

enum { PAGE_BYTES = 64 * 1024 };

static const char *get_string(const McpCall *call, const char *name)
{
    return json_get_string(call->arena, call->arguments, name);
}

static Strings get_access(const McpCall *call, CapKind kind)
{
    if (kind != CAP_LISTEN) {
        return json_get_strings(call->arena, call->arguments, CAP_KIND_NAMES[kind]);
    }
    Strings ports = {0};
    const json_t *numbers = json_object_get(call->arguments, CAP_KIND_NAMES[kind]);
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        const json_int_t port = json_integer_value(json_array_get(numbers, i));
        strings_push(call->arena, &ports, str_format(call->arena, "%" JSON_INTEGER_FORMAT, port));
    }
    return ports;
}

static bool read_options(McpCall *call)
{
    Request *request = &call->request;
    const double seconds = json_number_value(json_object_get(call->arguments, "timeout"));
    request->timeout_ms = (int64_t)(seconds * MS_PER_SECOND);
    if (seconds > 0 && request->timeout_ms == 0) {
        request->timeout_ms = 1; /* zero would mean the default */
    }
    request->background = json_get_bool(call->arguments, "background");
    request->purpose = get_string(call, "reason");
    for (CapKind kind = CAP_READ; kind <= CAP_ENV; kind++) {
        const Strings values = get_access(call, kind);
        for (size_t i = 0; i < values.count; i++) {
            if (kind == CAP_ENV && str_starts_with(values.items[i], "BAILIFF_")) {
                return error_set(&call->error, "env: %s is Bailiff's own, and is never passed on",
                                 values.items[i]);
            }
            VECTOR_PUSH(call->arena, &request->access, (Capability){kind, values.items[i]});
        }
    }
    return true;
}

static json_t *run_command(McpCall *call)
{
    call->request.subject.command.line = get_string(call, "command");
    mcp_call_run(call);
    return mcp_call_result(call);
}

static json_t *check_command(McpCall *call)
{
    Arena *arena = call->arena;
    call->request.subject.command.line = get_string(call, "command");
    const Checker *checker = pipeline_checker(call->engine, arena, &call->request, &call->error);
    const Plan *plan =
        checker ? pipeline_check(checker, arena, &call->request.subject.command, &call->error)
                : NULL;
    if (!plan) {
        return mcp_call_failure(call);
    }
    json_t *fields = json_new_object(arena);
    json_put_bool(arena, fields, "parsed", plan->analysis.parsed);
    json_put_string(arena, fields, "risk", RISK_NAMES[plan->analysis.level]);
    json_put_string(arena, fields, "decision", DECISION_NAMES[plan->verdict.decision]);
    json_put_strings(arena, fields, "reasons", &plan->verdict.reasons);
    json_put_string(arena, fields, "explanation", plan->verdict.explanation);
    json_put(arena, fields, "adds", capset_to_json(arena, &plan->verdict.diff));
    json_t *result = mcp_result(arena, json_line(arena, fields), false);
    json_put(arena, result, "structuredContent", fields);
    return result;
}

static json_t *run_code(McpCall *call)
{
    Snippet snippet = {.runtime = get_string(call, "runtime"),
                       .source = text_new(call->arena),
                       .arguments = json_get_strings(call->arena, call->arguments, "args")};
    text_add(&snippet.source, get_string(call, "code"));
    if (!snippet_prepare(call->engine, call->arena, &snippet, &call->request, &call->error)) {
        return mcp_call_failure(call);
    }
    mcp_call_run(call);
    return mcp_call_result(call);
}

/* Remarks go in blocks of their own, so that the first is the content and nothing else. */
static json_t *page_of(const McpCall *call, const Text *content)
{
    Arena *arena = call->arena;
    const size_t offset = (size_t)json_get_number(call->arguments, "offset");
    if (offset > content->length) {
        return mcp_result(
            arena,
            str_format(arena, "[bailiff: 'offset' is past the end, at %zu]", content->length),
            true);
    }
    const size_t end = mcp_character_boundary(content, offset + PAGE_BYTES);
    Text page = text_new(arena);
    bool replaced = false;
    mcp_add_readable(&page, text_string(content) + offset, end - offset, &replaced);
    json_t *result = mcp_result(arena, text_string(&page), false);
    if (end < content->length) {
        mcp_result_add(arena, result,
                       str_format(arena, "[bailiff: cut at %zu of %zu bytes; offset %zu continues]",
                                  end, content->length, end));
    }
    if (replaced) {
        mcp_result_add(arena, result, str_format(arena, "[bailiff: %s]", MCP_REPLACED_NOTE));
    }
    return result;
}

/* NULL when it was done; otherwise the result that says why not. */
static json_t *try_access(McpCall *call, FileOperation operation, FileAccess *access)
{
    const char *path = get_string(call, "path");
    const json_t *content = json_object_get(call->arguments, "content");
    *access = (FileAccess){
        .operation = operation, .path = path ? path : ".", .content = text_new(call->arena)};
    if (content) {
        text_add_bytes(&access->content, json_string_value(content), json_string_length(content));
    }
    if (!file_access_prepare(call->engine, call->arena, access, &call->request, &call->error)) {
        return mcp_call_failure(call);
    }
    return mcp_call_run(call) && call->record.exit_code == 0 ? NULL : mcp_call_result(call);
}

static json_t *read_file(McpCall *call)
{
    FileAccess access;
    json_t *refusal = try_access(call, FILE_READ, &access);
    return refusal ? refusal : page_of(call, &access.content);
}

static json_t *write_file(McpCall *call)
{
    FileAccess access;
    json_t *refusal = try_access(call, FILE_WRITE, &access);
    if (refusal) {
        return refusal;
    }
    const char *done =
        str_format(call->arena, "wrote %zu bytes to %s", access.content.length, access.path);
    return mcp_result(call->arena, done, false);
}

static json_t *list_directory(McpCall *call)
{
    FileAccess access;
    json_t *refusal = try_access(call, FILE_LIST, &access);
    if (refusal) {
        return refusal;
    }
    Text listing = text_new(call->arena);
    for (size_t i = 0; i < access.entries.count; i++) {
        const DirectEntry *entry = &access.entries.items[i];
        text_addf(&listing, "%s%s\n", escape_visible(call->arena, entry->name),
                  str_equal(entry->type, "directory") ? "/" : "");
    }
    return page_of(call, &listing);
}

/* clang-format off */
#define REASON_ARGUMENT \
    {"reason", ARGUMENT_STRING, false, "What it is for. The owner sees this if asked to approve"}

#define OFFSET_ARGUMENT \
    {"offset", ARGUMENT_OFFSET, false, "The byte to continue from, when a result was cut"}

#define RUNNING_ARGUMENTS \
    {"cwd", ARGUMENT_STRING, false, "The directory to start in. It does not last between calls"}, \
    REASON_ARGUMENT, \
    {"timeout", ARGUMENT_SECONDS, false, "Seconds. By default 30 if it only reads, else 600"}, \
    {"read", ARGUMENT_STRINGS, false, "Paths outside the workspace to read"}, \
    {"write", ARGUMENT_STRINGS, false, "Paths outside the workspace to write"}, \
    {"net", ARGUMENT_STRINGS, false, "Hosts to reach: HOST, HOST:PORT or all"}, \
    {"listen", ARGUMENT_PORTS, false, "Ports to publish on the user's localhost"}, \
    {"socket", ARGUMENT_STRINGS, false, "Unix sockets to connect to"}, \
    {"env", ARGUMENT_STRINGS, false, "Names of the user's environment variables to pass on"}
/* clang-format on */

static const McpArgument COMMAND_ARGUMENTS[] = {
    {"command", ARGUMENT_STRING, true, "A line for bash"},
    {"background", ARGUMENT_SWITCH, false,
     "For a server: return its id once it has started. It runs until 'stop' or the session's end, "
     "and later commands reach its ports on localhost"},
    RUNNING_ARGUMENTS,
    {0},
};

static const McpArgument CODE_ARGUMENTS[] = {
    {"runtime", ARGUMENT_STRING, true, "bash, sh, python3 or node"},
    {"code", ARGUMENT_STRING, true, "The program's source"},
    {"args", ARGUMENT_STRINGS, false, "Its arguments"},
    RUNNING_ARGUMENTS,
    {0},
};

static const McpArgument READ_ARGUMENTS[] = {
    {"path", ARGUMENT_STRING, true, "The file, without '..'"},
    OFFSET_ARGUMENT,
    REASON_ARGUMENT,
    {0},
};

static const McpArgument WRITE_ARGUMENTS[] = {
    {"path", ARGUMENT_STRING, true, "The file, without '..'"},
    {"content", ARGUMENT_CONTENT, true, "All that it will hold"},
    REASON_ARGUMENT,
    {0},
};

static const McpArgument LIST_ARGUMENTS[] = {
    {"path", ARGUMENT_STRING, false, "The directory, without '..'. By default the current one"},
    OFFSET_ARGUMENT,
    REASON_ARGUMENT,
    {0},
};

static const McpArgument PS_ARGUMENTS[] = {
    {"id", ARGUMENT_ID, false, "Show only this one, with its latest output, even if it has ended"},
    {0},
};

static const McpArgument STOP_ARGUMENTS[] = {
    {"id", ARGUMENT_ID, true, "As 'run' or 'ps' gave it"},
    {0},
};

typedef struct {
    const char *name;
    const char *description;
    const McpArgument *arguments;
    bool only_reads;
    json_t *(*perform)(McpCall *call);
} Builtin;

static const Builtin BUILTINS[] = {
    {"run",
     "Run a bash command in a sandbox, with empty stdin. It gets the workspace, and the paths and "
     "hosts that its words name. If it needs other access, request that with read, write, net or "
     "env. The call may wait for the owner's approval. Nothing that it starts outlives it; "
     "start a server with background.",
     COMMAND_ARGUMENTS, false, run_command},
    {"check",
     "Say how risky a bash command is, and whether 'run' would allow it, ask the owner or deny "
     "it. Runs nothing.",
     COMMAND_ARGUMENTS, true, check_command},
    {"ps", "List this session's running commands and their ports.", PS_ARGUMENTS, true,
     mcp_running_list},
    {"stop", "End one of this session's running commands. Use it in place of kill.", STOP_ARGUMENTS,
     false, mcp_running_stop},
    {"run_code", "Run a short program in the sandbox, as 'run' does a command.", CODE_ARGUMENTS,
     false, run_code},
    {"read_file", "Read a text file of the workspace.", READ_ARGUMENTS, true, read_file},
    {"write_file", "Make or replace a file of the workspace, and the directories above it.",
     WRITE_ARGUMENTS, false, write_file},
    {"list_directory", "List a directory of the workspace. Names of directories end in '/'.",
     LIST_ARGUMENTS, true, list_directory},
};

void mcp_builtin_describe(Arena *arena, json_t *tools)
{
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++) {
        const Builtin *builtin = &BUILTINS[i];
        json_t *tool =
            mcp_describe_tool(arena, builtin->name, builtin->description, builtin->arguments);
        json_push(arena, tools, tool);
        json_put_bool(arena, mcp_put_object(arena, tool, "annotations"), "readOnlyHint",
                      builtin->only_reads);
    }
}

json_t *mcp_builtin_call(McpCall *call, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++) {
        const Builtin *builtin = &BUILTINS[i];
        if (str_equal(builtin->name, name)) {
            const bool ready = mcp_check_arguments(call->arena, builtin->arguments, call->arguments,
                                                   &call->error) &&
                               mcp_call_open(call, get_string(call, "cwd")) && read_options(call);
            return ready ? builtin->perform(call) : mcp_call_failure(call);
        }
    }
    return NULL;
}
