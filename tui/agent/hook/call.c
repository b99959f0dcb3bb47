#include "tui/agent/hook/call.h"

#include "engine/base/path.h"

#include <string.h>

typedef struct {
    Arena *arena;
    HookCall *call;
    Error *error;
} Reader;

typedef struct {
    AgentKind agent;
    ToolUse use;
    const char *name;
    bool (*read)(Reader *reader);
} Tool;

/* An absent, null or empty field is NULL. Not json_get_string(), which gives some private-use
 * characters a meaning that they do not have for an agent. */
static bool read_value(Reader *reader, const json_t *value, const char *key, const char **text)
{
    const char *found = json_string_value(value);
    if (value && !found && !json_is_null(value)) {
        return error_set(reader->error, "'%s' is not a string", key);
    }
    if (found && strlen(found) != json_string_length(value)) {
        return error_set(reader->error, "'%s' holds a NUL character", key);
    }
    *text = found && *found ? found : NULL;
    return true;
}

static bool read_field(Reader *reader, const json_t *object, const char *key, const char **text)
{
    return read_value(reader, json_object_get(object, key), key, text);
}

/* Every string under any of the keys, since versions of an agent differ in which they use. */
static bool read_all(Reader *reader, const json_t *object, const char *const *keys, Strings *texts)
{
    for (; *keys; keys++) {
        const json_t *value = json_object_get(object, *keys);
        const bool many = json_is_array(value);
        for (size_t i = 0; i < (many ? json_array_size(value) : 1); i++) {
            const char *text = NULL;
            if (!read_value(reader, many ? json_array_get(value, i) : value, *keys, &text)) {
                return false;
            }
            if (text) {
                strings_push(reader->arena, texts, text);
            }
        }
    }
    return true;
}

static bool read_first(Reader *reader, const json_t *object, const char *const *keys,
                       const char **text)
{
    Strings texts = {0};
    const bool read = read_all(reader, object, keys, &texts);
    *text = texts.count ? texts.items[0] : NULL;
    return read;
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool is_background(const HookCall *call)
{
    const json_t *patience = json_object_get(call->input, "block_until_ms");
    return str_equal(call->tool, "Monitor") || json_get_bool(call->input, "run_in_background") ||
           json_get_bool(call->input, "is_background") ||
           (json_is_number(patience) && json_number_value(patience) <= 0);
}

static bool read_command(Reader *reader)
{
    static const double LONGEST_TIMEOUT_MS = 1e12;
    HookCall *call = reader->call;
    const json_t *timeout = json_object_get(call->input, "timeout");
    const double ms =
        json_number_value(timeout ? timeout : json_object_get(call->input, "timeout_ms"));
    if (ms >= 1) {
        call->timeout_ms = (int64_t)(ms < LONGEST_TIMEOUT_MS ? ms : LONGEST_TIMEOUT_MS);
    }
    call->background = is_background(call);
    const char *directory = NULL;
    if (!read_field(reader, call->input, "command", &call->command) ||
        !read_field(reader, call->input, "description", &call->description) ||
        !read_first(reader, call->input,
                    KEYS("dir_path", "directory", "working_directory", "workdir", "cwd"),
                    &directory)) {
        return false;
    }
    call->directory = directory ? directory : call->directory;
    return call->command || error_set(reader->error, "the %s call has no command", call->tool);
}

static void add_target(Reader *reader, const char *path, const char *filter)
{
    VECTOR_PUSH(reader->arena, &reader->call->targets, (HookTarget){path, filter});
}

/* As the directory before its first wildcard, and the rest as a filter. */
static void add_glob(Reader *reader, const char *directory, const char *glob)
{
    size_t fixed = strcspn(glob, "*?[{");
    const bool is_plain = !glob[fixed];
    while (!is_plain && fixed > 0 && glob[fixed - 1] != '/') {
        fixed--;
    }
    const char *base = str_copy_n(reader->arena, glob, fixed);
    add_target(reader, *base == '~' ? base : path_join(reader->arena, directory, base),
               is_plain ? NULL : glob + fixed);
}

static bool require_target(Reader *reader)
{
    return reader->call->targets.count ||
           error_set(reader->error, "the %s call names no file", reader->call->tool);
}

static bool read_files(Reader *reader)
{
    Strings paths = {0};
    if (!read_all(reader, reader->call->input,
                  KEYS("file_path", "notebook_path", "absolute_path", "path", "target_file"),
                  &paths)) {
        return false;
    }
    for (size_t i = 0; i < paths.count; i++) {
        add_target(reader, paths.items[i], NULL);
    }
    return require_target(reader);
}

/* Such a call may have no file at all. */
static bool read_sent_files(Reader *reader)
{
    Strings paths = {0};
    if (!read_all(reader, reader->call->input,
                  KEYS("file_path", "file_paths", "filePath", "files", "attachments", "local_path"),
                  &paths)) {
        return false;
    }
    for (size_t i = 0; i < paths.count; i++) {
        add_target(reader, paths.items[i], NULL);
    }
    return true;
}

static bool read_tree(Reader *reader, const char *const *glob_keys)
{
    Strings trees = {0};
    Strings globs = {0};
    if (!read_all(reader, reader->call->input, KEYS("path", "dir_path", "file_path"), &trees) ||
        !read_all(reader, reader->call->input, glob_keys, &globs)) {
        return false;
    }
    if (!trees.count) {
        strings_push(reader->arena, &trees, ".");
    }
    for (size_t i = 0; i < trees.count; i++) {
        if (!globs.count || reader->call->use == USE_LIST) {
            add_target(reader, trees.items[i], NULL);
        }
        for (size_t k = 0; k < globs.count; k++) {
            add_glob(reader, trees.items[i], globs.items[k]);
        }
    }
    return true;
}

/* A search's glob matches at any depth, so it narrows the files and never the tree. */
static bool read_search(Reader *reader)
{
    const char *filter = NULL;
    if (!read_first(reader, reader->call->input, KEYS("glob", "include", "include_pattern"),
                    &filter) ||
        !read_tree(reader, (const char *const[]){NULL})) {
        return false;
    }
    for (size_t i = 0; i < reader->call->targets.count; i++) {
        reader->call->targets.items[i].filter = filter;
    }
    return true;
}

static bool read_listing(Reader *reader)
{
    return read_tree(reader, KEYS("pattern"));
}

static bool read_globs(Reader *reader)
{
    return read_tree(reader, KEYS("include", "paths"));
}

static bool read_patch(Reader *reader)
{
    static const char *const HEADINGS[] = {
        "*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"};
    const char *patch = NULL;
    if (!read_first(reader, reader->call->input, KEYS("command", "input", "patch"), &patch)) {
        return false;
    }
    const Strings lines = strings_split(reader->arena, patch ? patch : "", '\n');
    for (size_t i = 0; i < lines.count; i++) {
        /* Codex trims a heading of any of Unicode's spaces. */
        const char *line = lines.items[i];
        while (*line && ((unsigned char)*line <= ' ' || (unsigned char)*line > '~')) {
            line++;
        }
        for (size_t k = 0; k < COUNT_OF(HEADINGS); k++) {
            if (str_starts_with(line, HEADINGS[k])) {
                add_target(reader, str_trim(reader->arena, line + strlen(HEADINGS[k])), NULL);
            }
        }
    }
    return require_target(reader);
}

/* The matchers in agents.c name the same tools. */
static const Tool TOOLS[] = {
    {AGENT_CLAUDE, USE_SHELL, "Bash", read_command},
    {AGENT_CLAUDE, USE_SHELL, "Monitor", read_command},
    {AGENT_CLAUDE, USE_READ, "Read", read_files},
    {AGENT_CLAUDE, USE_WRITE, "Write", read_files},
    {AGENT_CLAUDE, USE_WRITE, "Edit", read_files},
    {AGENT_CLAUDE, USE_WRITE, "MultiEdit", read_files},
    {AGENT_CLAUDE, USE_WRITE, "NotebookEdit", read_files},
    {AGENT_CLAUDE, USE_SEARCH, "Grep", read_search},
    {AGENT_CLAUDE, USE_LIST, "Glob", read_listing},
    {AGENT_CLAUDE, USE_SEND, "Artifact", read_sent_files},
    {AGENT_CLAUDE, USE_SEND, "SendUserFile", read_sent_files},
    {AGENT_CLAUDE, USE_SEND, "SendUserMessage", read_sent_files},
    {AGENT_CLAUDE, USE_SEND, "SendFile", read_sent_files},
    {AGENT_CLAUDE, USE_SEND, "Projects", read_sent_files},
    {AGENT_CLAUDE, USE_SEND, "LSP", read_sent_files},
    {AGENT_CODEX, USE_SHELL, "Bash", read_command},
    {AGENT_CODEX, USE_WRITE, "apply_patch", read_patch},
    {AGENT_CODEX, USE_READ, "view_image", read_files},
    {AGENT_GEMINI, USE_SHELL, "run_shell_command", read_command},
    {AGENT_GEMINI, USE_READ, "read_file", read_files},
    {AGENT_GEMINI, USE_SEARCH, "read_many_files", read_globs},
    {AGENT_GEMINI, USE_WRITE, "write_file", read_files},
    {AGENT_GEMINI, USE_WRITE, "replace", read_files},
    {AGENT_GEMINI, USE_SEARCH, "grep_search", read_search},
    {AGENT_GEMINI, USE_SEARCH, "search_file_content", read_search},
    {AGENT_GEMINI, USE_LIST, "glob", read_listing},
    {AGENT_GEMINI, USE_LIST, "list_directory", read_listing},
    {AGENT_CURSOR, USE_SHELL, "Shell", read_command},
    {AGENT_CURSOR, USE_READ, "Read", read_files},
    {AGENT_CURSOR, USE_WRITE, "Write", read_files},
    {AGENT_CURSOR, USE_WRITE, "Delete", read_files},
    {AGENT_CURSOR, USE_SEARCH, "Grep", read_search},
};

/* Cursor's `cwd` is the call's, which the model chooses; its project is among the roots. */
static bool read_place(Reader *reader, const json_t *event)
{
    HookCall *call = reader->call;
    const char *cwd = NULL;
    Strings roots = {0};
    if (!read_first(reader, event, KEYS("conversation_id", "session_id"), &call->session) ||
        !read_field(reader, event, "cwd", &cwd) ||
        !read_all(reader, event, KEYS("workspace_roots"), &roots)) {
        return false;
    }
    call->project = roots.count ? roots.items[0] : cwd;
    call->directory = roots.count ? cwd : NULL;
    for (size_t i = 0; cwd && i < roots.count; i++) {
        call->project = path_within(roots.items[i], cwd) ? roots.items[i] : call->project;
    }
    return !call->project || *call->project == '/' ||
           error_set(reader->error, "the directory %s is not absolute", call->project);
}

static bool read_tool(Reader *reader, const Agent *agent)
{
    HookCall *call = reader->call;
    if (!call->tool) {
        return error_set(reader->error, "the input has no 'tool_name'");
    }
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++) {
        if (TOOLS[i].agent == agent->kind && str_equal(TOOLS[i].name, call->tool)) {
            call->use = TOOLS[i].use;
            return json_is_object(call->input)
                       ? TOOLS[i].read(reader)
                       : error_set(reader->error, "'tool_input' is not an object");
        }
    }
    /* Another agent's shell tool means that the settings name the wrong agent. */
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++) {
        if (TOOLS[i].use == USE_SHELL && str_equal(TOOLS[i].name, call->tool)) {
            return error_set(reader->error, "%s is not a tool of %s", call->tool, agent->title);
        }
    }
    return true;
}

bool hook_call_is_cursors(const json_t *event)
{
    return str_equal(json_string_value(json_object_get(event, "hook_event_name")),
                     AGENTS[AGENT_CURSOR].event);
}

bool hook_call_read(Arena *arena, const Agent *agent, json_t *event, HookCall *call, Error *error)
{
    Reader reader = {arena, call, error};
    const char *name = NULL;
    *call = (HookCall){.input = json_object_get(event, "tool_input")};
    if (!json_is_object(event)) {
        return error_set(error, "the input is not a JSON object");
    }
    if (!read_field(&reader, event, "hook_event_name", &name) ||
        !read_field(&reader, event, "tool_name", &call->tool) || !read_place(&reader, event)) {
        return false;
    }
    if (agent->kind == AGENT_CURSOR && str_equal(name, "beforeReadFile")) {
        call->tool = "Read";
        call->input = event;
    } else if (name && !str_equal(name, agent->event)) {
        return error_set(error,
                         "the hook is set for %s, which cannot put a command in the sandbox; it "
                         "belongs under %s, where 'bailiff setup %s' puts it",
                         name, agent->event, agent->name);
    }
    return read_tool(&reader, agent);
}
