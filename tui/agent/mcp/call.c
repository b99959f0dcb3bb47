#include "tui/agent/mcp/call.h"

#include "engine/admin/running.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/pipeline/refusal.h"
#include "engine/session/requester.h"
#include "tui/format.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

bool mcp_call_open(McpCall *call, const char *cwd)
{
    Arena *arena = call->arena;
    const McpSettings *settings = call->settings;
    const Host *host = &settings->host;
    const char *directory = path_resolve(
        arena, path_join(arena, host->cwd, path_expand_home(arena, host->home, cwd ? cwd : ".")));
    if (!file_is_directory(directory)) {
        return error_set(&call->error, "cwd: %s is not a directory", directory);
    }
    call->request = (Request){.workspace = settings->workspace,
                              .session = settings->session,
                              .origin = ORIGIN_AGENT,
                              .wait = {.ms = settings->wait_ms, .given = settings->wait_given}};
    call->engine =
        engine_open(arena, &host->environment, directory, settings->registry, &call->error);
    return call->engine ||
           error_prefix(&call->error, "nothing can run until the user repairs Bailiff's settings");
}

void mcp_call_report(const McpCall *call, json_t *report)
{
    const char *line = str_format(call->arena, "%s\n", json_line(call->arena, report));
    json_decref(report);
    if (!fd_write_all(call->reports, line, strlen(line))) {
        return; /* the server is gone, and its death signals this process */
    }
}

static void report_progress(const McpCall *call, const char *progress)
{
    mcp_call_report(call, json_new_bytes(call->arena, progress, strlen(progress)));
}

static void capture(void *context, Stream stream, const char *bytes, size_t length)
{
    McpCall *call = context;
    if (call->asked) {
        call->asked = false;
        report_progress(call, "approved, and running");
    }
    mcp_capture_add(&call->captured[stream], bytes, length);
}

static void warn(void *context, const char *warning)
{
    McpCall *call = context;
    strings_push(call->arena, &call->warnings, str_copy(call->arena, warning));
}

static int announce_wait(void *context, const Record *record)
{
    McpCall *call = context;
    call->asked = !record->during;
    report_progress(call, str_format(call->arena,
                                     "request %" PRId64 " was put to the owner, who answers in the "
                                     "console ('bailiff') or with 'bailiff approve %" PRId64 "%s'",
                                     record->id, record->id,
                                     record->decision == DECISION_ESCALATE ? " --confirm" : ""));
    return -1;
}

static void detach(void *context, const Record *record)
{
    McpCall *call = context;
    (void)record; /* the call has it */
    call->asked = false;
    mcp_call_report(call, mcp_call_result(call));
    fd_close(&call->reports);
    detach_finish(&call->detachment);
}

static bool move_to_child(McpCall *call)
{
    call->request.requester = requester_name(call->arena, &call->engine->host);
    if (!detach_begin(&call->detachment, call->reports + 1, &call->error)) {
        return false;
    }
    if (!call->detachment.in_child) {
        _exit(call->detachment.status);
    }
    return true;
}

bool mcp_call_run(McpCall *call)
{
    const Frontend frontend = {
        .context = call,
        .input = STDIN_FILENO, /* /dev/null in this process */
        .output = -1,
        .errors = -1,
        .on_output = capture,
        .on_warning = warn,
        .on_waiting = announce_wait,
        .on_under_way = detach,
    };
    Record *record = &call->record;
    call->captured[STREAM_OUTPUT] = mcp_capture_new(call->arena);
    call->captured[STREAM_ERRORS] = mcp_capture_new(call->arena);
    *record = (Record){.exit_code = NO_EXIT_CODE};
    if ((call->request.background && !move_to_child(call)) ||
        !pipeline_run(call->engine, call->arena, &call->request, &frontend, record, &call->error)) {
        record->outcome = OUTCOME_ERROR;
        record->message = call->error.message;
    }
    return record->outcome == OUTCOME_SUCCESS;
}

static const char *explain_ending(Arena *arena, const Record *record)
{
    switch (record->outcome) {
    case OUTCOME_SUCCESS:
        return str_format(arena, "exit code %d", record->exit_code);
    case OUTCOME_RUNNING:
        return str_format(arena,
                          "running in the background with id %" PRId64
                          "; 'ps' shows its output, and 'stop' ends it",
                          record->id);
    case OUTCOME_DENIED:
    case OUTCOME_EXPIRED:
        return record_explain(arena, record, NULL);
    case OUTCOME_TIMEOUT:
        return str_format(arena, "timed out after %s; %s asks for longer",
                          format_duration(arena, record->capabilities.timeout_ms),
                          record->tool ? "max_execution_time in the manifest" : "'timeout'");
    case OUTCOME_INTERRUPTED:
        return "stopped before its end; ask the user before running it again";
    default:
        return record->message ? record->message : "it failed";
    }
}

/* Bailiff's own words, the ending last. */
static Strings gather_remarks(const McpCall *call, bool cut, bool replaced)
{
    Arena *arena = call->arena;
    Strings remarks = {0};
    strings_extend(arena, &remarks, &call->warnings);
    strings_extend(arena, &remarks, &call->record.notes);
    if (cut) {
        strings_push(arena, &remarks, "the output was cut; filter it, or send it to a file");
    }
    if (replaced) {
        strings_push(arena, &remarks, MCP_REPLACED_NOTE);
    }
    if (running_kill_failed(&call->record)) {
        strings_push(arena, &remarks,
                     "a command cannot signal another's processes; the tools 'ps' and 'stop' list "
                     "and end this session's runs, with no question");
    }
    strings_push(arena, &remarks, explain_ending(arena, &call->record));
    return remarks;
}

static void add_section(Text *text, const char *heading, const char *body)
{
    if (*body) {
        text_addf(text, "%s%s%s", heading, body, str_ends_with(body, "\n") ? "" : "\n");
    }
}

static json_t *number_or_null(int64_t number, bool known)
{
    return known ? json_integer(number) : json_null();
}

static json_t *summarise(Arena *arena, const Record *record)
{
    const bool ran = record->exit_code != NO_EXIT_CODE;
    json_t *fields = json_new_object(arena);
    json_put(arena, fields, "id", number_or_null(record->id, record->id > 0));
    json_put_string(arena, fields, "outcome", OUTCOME_NAMES[record->outcome]);
    json_put(arena, fields, "exit_code", number_or_null(record->exit_code, ran));
    json_put_bool(arena, fields, "timed_out", record->outcome == OUTCOME_TIMEOUT);
    return fields;
}

json_t *mcp_call_result(const McpCall *call)
{
    Arena *arena = call->arena;
    const Record *record = &call->record;
    bool replaced = false;
    const char *output = mcp_capture_text(arena, &call->captured[STREAM_OUTPUT], &replaced);
    const char *errors = mcp_capture_text(arena, &call->captured[STREAM_ERRORS], &replaced);
    const bool cut = mcp_capture_is_cut(&call->captured[STREAM_OUTPUT]) ||
                     mcp_capture_is_cut(&call->captured[STREAM_ERRORS]);
    const Strings remarks = gather_remarks(call, cut, replaced);

    Text text = text_new(arena);
    add_section(&text, "", output);
    add_section(&text, "[stderr]\n", errors);
    text_addf(&text, "[bailiff: %s]", strings_join(arena, &remarks, "]\n[bailiff: "));
    const bool is_well = record->outcome == OUTCOME_RUNNING ||
                         (record->outcome == OUTCOME_SUCCESS && record->exit_code == 0);
    json_t *result = mcp_result(arena, text_string(&text), !is_well);

    /* Complete in itself, since a client may show the model this in place of the text. */
    json_t *fields = summarise(arena, record);
    json_put(arena, result, "structuredContent", fields);
    json_put_string(arena, fields, "stdout", output);
    json_put_string(arena, fields, "stderr", errors);
    json_put_bool(arena, fields, "truncated", cut);
    json_put_string(arena, fields, "message", strings_join(arena, &remarks, "\n"));
    return result;
}

json_t *mcp_call_failure(const McpCall *call)
{
    return mcp_result(call->arena, str_format(call->arena, "[bailiff: %s]", call->error.message),
                      true);
}
