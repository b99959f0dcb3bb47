#include "engine/pipeline/ticket_file.h"

#include "engine/approval/lifetimes.h"
#include "engine/approval/session_paths.h"
#include "engine/base/clock.h"
#include "engine/base/encoding.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    RANDOM_BYTES = 16,
    RANDOM_DIGITS = 2 * RANDOM_BYTES,
    LARGEST_TICKET = 16 * BYTES_PER_MB,
    SIGNATURE_DIGITS = 2 * sizeof(Signature),
};

#define ADVICE "nothing ran. Give the original command again"

bool ticket_holds_variable(const char *assignment)
{
    static const char *const PREFIXES[] = {"BAILIFF_",
                                           "HOME=", "XDG_CONFIG_HOME=", "XDG_STATE_HOME="};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        if (str_starts_with(assignment, PREFIXES[i])) {
            return true;
        }
    }
    return false;
}

const char *ticket_new_word(Arena *arena, const Host *host, const char *session)
{
    return str_format(arena, "%s%s", path_name(session_tmp_directory(arena, host, session)),
                      random_hex(arena, RANDOM_BYTES));
}

static const char *ticket_path(Arena *arena, const Host *host, const char *word)
{
    return str_format(arena, "%s/ticket-%s", session_agent_directory_of(arena, host, word),
                      word + SESSION_NAME_DIGITS);
}

static bool sign(Arena *arena, const Host *host, const char *word, const CommandText *command,
                 const char *body, Signature *signature, Error *error)
{
    AUTO_KEY Key key = {0};
    if (!store_load_key(arena, host, &key, error)) {
        return false;
    }
    VECTOR(SignedField) fields = {0};
    VECTOR_PUSH(arena, &fields, signed_string(word));
    VECTOR_PUSH(arena, &fields, signed_string(body));
    VECTOR_PUSH(arena, &fields, signed_string(command->line));
    for (size_t i = 0; !command->line && i < command->argv.count; i++) {
        VECTOR_PUSH(arena, &fields, signed_string(command->argv.items[i]));
    }
    *signature = key_sign(&key, "ticket", fields.items, fields.count);
    return true;
}

static json_t *rules_to_json(Arena *arena, const Rules *rules)
{
    json_t *list = json_new_array(arena);
    for (size_t i = 0; i < rules->count; i++) {
        const Rule *rule = &rules->items[i];
        json_t *fields = json_new_object(arena);
        json_push(arena, list, fields);
        json_put_strings(arena, fields, "prefix", &rule->prefix);
        json_put_string(arena, fields, "glob", rule->glob);
        json_put_string(arena, fields, "regex", rule->regex);
        json_put_string(arena, fields, "path", rule->path);
        json_put_bool(arena, fields, "only_writes", rule->only_writes);
        json_put_bool(arena, fields, "on_json", rule->on_json);
        json_put_number(arena, fields, "action", rule->action);
        json_put_number(arena, fields, "priority", rule->priority);
        json_put_string(arena, fields, "message", rule->message);
        json_put_string(arena, fields, "citation", rule->citation);
    }
    return list;
}

static bool rules_from_json(Arena *arena, const json_t *list, Rules *rules, Error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *fields = json_array_get(list, i);
        Rule rule = {.prefix = json_get_strings(arena, fields, "prefix"),
                     .glob = json_get_string(arena, fields, "glob"),
                     .regex = json_get_string(arena, fields, "regex"),
                     .path = json_get_string(arena, fields, "path"),
                     .only_writes = json_get_bool(fields, "only_writes"),
                     .on_json = json_get_bool(fields, "on_json"),
                     .action = (RuleAction)json_get_number(fields, "action"),
                     .priority = json_get_number(fields, "priority"),
                     .message = json_get_string(arena, fields, "message"),
                     .citation = json_get_string(arena, fields, "citation")};
        rule.compiled = rule.regex ? regex_compile(arena, rule.regex, error) : NULL;
        if (rule.regex && !rule.compiled) {
            return false;
        }
        VECTOR_PUSH(arena, rules, rule);
    }
    return true;
}

static void put_request(Arena *arena, json_t *fields, const Request *request)
{
    json_put_string(arena, fields, "mode", request->mode ? MODE_NAMES[*request->mode] : NULL);
    json_put(arena, fields, "access", capset_to_json(arena, &request->access));
    json_put_number(arena, fields, "timeout_ms", request->timeout_ms);
    json_put_bool(arena, fields, "background", request->background);
    json_put_number(arena, fields, "memory_mb", request->memory_mb);
    json_put_string(arena, fields, "backend", request->backend);
    json_put_string(arena, fields, "workspace", request->workspace);
    json_put_string(arena, fields, "session", request->session);
    json_put_string(arena, fields, "purpose", request->purpose);
    json_put_number(arena, fields, "wait_ms", request->wait.ms);
    json_put_bool(arena, fields, "wait_given", request->wait.given);
    json_put_number(arena, fields, "caller_limit_ms", request->wait.caller_limit_ms);
    json_put_bool(arena, fields, "watch", request->watch);
    json_put(arena, fields, "agent_rules", rules_to_json(arena, &request->agent_rules));
}

static Request get_request(Arena *arena, const json_t *fields, const CommandText *command)
{
    const char *mode_name = json_get_string(arena, fields, "mode");
    Mode *mode = NULL;
    if (mode_name) {
        mode = ARENA_NEW(arena, Mode);
        *mode = (Mode)str_index(MODE_NAMES, mode_name);
    }
    return (Request){
        .subject.command = *command,
        .mode = mode,
        .access = capset_from_json(arena, json_object_get(fields, "access")),
        .timeout_ms = json_get_number(fields, "timeout_ms"),
        .background = json_get_bool(fields, "background"),
        .memory_mb = json_get_number(fields, "memory_mb"),
        .backend = json_get_string(arena, fields, "backend"),
        .workspace = json_get_string(arena, fields, "workspace"),
        .session = json_get_string(arena, fields, "session"),
        .origin = ORIGIN_AGENT,
        .watch = json_get_bool(fields, "watch"),
        .purpose = json_get_string(arena, fields, "purpose"),
        .wait = {.ms = json_get_number(fields, "wait_ms"),
                 .given = json_get_bool(fields, "wait_given"),
                 .only_during_run = true,
                 .caller_limit_ms = json_get_number(fields, "caller_limit_ms")},
    };
}

static void put_approval(Arena *arena, json_t *fields, const Approval *approval)
{
    json_put_number(arena, fields, "id", approval->id);
    json_put_string(arena, fields, "cwd", approval->cwd);
    json_put(arena, fields, "capabilities", capabilities_to_json(arena, &approval->capabilities));
    json_put_number(arena, fields, "decision", approval->decision);
    json_t *grants = json_new_array(arena);
    json_put(arena, fields, "grants", grants);
    for (size_t i = 0; i < approval->grants.count; i++) {
        json_push(arena, grants, json_integer(approval->grants.items[i]));
    }
}

static Approval get_approval(Arena *arena, const json_t *fields)
{
    Approval approval = {
        .id = json_get_number(fields, "id"),
        .cwd = json_get_string(arena, fields, "cwd"),
        .capabilities = capabilities_from_json(arena, json_object_get(fields, "capabilities")),
        .decision = (Decision)json_get_number(fields, "decision"),
    };
    const json_t *grants = json_object_get(fields, "grants");
    for (size_t i = 0; i < json_array_size(grants); i++) {
        VECTOR_PUSH(arena, &approval.grants, json_integer_value(json_array_get(grants, i)));
    }
    return approval;
}

static const char *const STREAM_FIELDS[] = {"stdout", "stderr"};

/* In base64, which bounds the ticket's size whatever the bytes are. */
static void put_replay(Arena *arena, json_t *fields, const Replay *replay)
{
    json_put_number(arena, fields, "replayed", replay->id);
    for (size_t i = 0; i < COUNT_OF(STREAM_FIELDS); i++) {
        const Text *text = &replay->streams[i];
        json_put_string(arena, fields, STREAM_FIELDS[i],
                        base64_encode(arena, text_string(text), text->length));
    }
}

static Replay get_replay(Arena *arena, const json_t *fields)
{
    Replay replay = {.id = json_get_number(fields, "replayed")};
    for (size_t i = 0; replay.id && i < COUNT_OF(STREAM_FIELDS); i++) {
        const json_t *encoded = json_object_get(fields, STREAM_FIELDS[i]);
        const size_t size = json_string_length(encoded);
        char *bytes = arena_alloc(arena, size + 1);
        size_t length = 0;
        replay.streams[i] = text_new(arena);
        if (size &&
            sodium_base642bin((unsigned char *)bytes, size, json_string_value(encoded), size, NULL,
                              &length, NULL, sodium_base64_VARIANT_ORIGINAL) == 0) {
            text_add_bytes(&replay.streams[i], bytes, length);
        }
    }
    return replay;
}

bool ticket_write(Arena *arena, const Host *host, const char *word, const Ticket *ticket,
                  Error *error)
{
    json_auto_t *fields = json_new_object(arena);
    put_request(arena, fields, &ticket->request);
    json_put_strings(arena, fields, "variables", &ticket->variables);
    json_put_number(arena, fields, "expires_ms", ticket->expires_ms);
    if (ticket->approval.id) {
        put_approval(arena, fields, &ticket->approval);
    }
    if (ticket->applied.id) {
        put_replay(arena, fields, &ticket->applied);
    }
    const char *body = json_line(arena, fields);
    Signature signature;
    if (!sign(arena, host, word, &ticket->request.subject.command, body, &signature, error)) {
        return false;
    }
    /* Not synced: nobody has the word until this returns, and a crash costs only the ticket. */
    const char *content = str_format(arena, "%s%s", signature_to_hex(arena, &signature), body);
    const char *path = ticket_path(arena, host, word);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE_MODE);
    return (fd >= 0 && fd_write_all(fd, content, strlen(content))) ||
           error_errno(error, "cannot write the ticket %s", path);
}

static bool fail_as_unknown(Error *error)
{
    return error_set(error, "the ticket has been used, its session has ended, or it was never "
                            "issued; " ADVICE);
}

bool ticket_read(Arena *arena, const Host *host, const char *word, const CommandText *command,
                 Ticket *ticket, Error *error)
{
    const size_t digits = strspn(word, "0123456789abcdef");
    if (word[digits] || digits != SESSION_NAME_DIGITS + RANDOM_DIGITS) {
        return error_set(error, "'%s' is not a ticket; only 'bailiff hook' issues them", word);
    }
    Text content = text_new(arena);
    if (!file_read(ticket_path(arena, host, word), LARGEST_TICKET, &content, error)) {
        return errno == ENOENT ? fail_as_unknown(error) : false;
    }
    const size_t split = content.length < SIGNATURE_DIGITS ? content.length : SIGNATURE_DIGITS;
    const char *body = text_string(&content) + split;
    Signature expected;
    Signature found;
    if (!sign(arena, host, word, command, body, &expected, error)) {
        return false;
    }
    if (!signature_from_hex(str_copy_n(arena, text_string(&content), split), &found) ||
        !signature_equal(&found, &expected)) {
        return error_set(error, "the ticket is for another command, or was altered; " ADVICE);
    }
    json_auto_t *fields = json_loads(body, 0, NULL);
    *ticket = (Ticket){.request = get_request(arena, fields, command),
                       .variables = json_get_strings(arena, fields, "variables"),
                       .applied = get_replay(arena, fields),
                       .expires_ms = json_get_number(fields, "expires_ms")};
    if (json_get_number(fields, "id")) {
        ticket->approval = get_approval(arena, fields);
    }
    if (!rules_from_json(arena, json_object_get(fields, "agent_rules"),
                         &ticket->request.agent_rules, error)) {
        return false;
    }
    return hold_is_current(ticket->expires_ms, clock_wall_ms()) ||
           error_set(error, "the ticket has expired; " ADVICE);
}

bool ticket_use_up(Arena *arena, const Host *host, const char *word, Error *error)
{
    const char *path = ticket_path(arena, host, word);
    return unlink(path) == 0 || (errno == ENOENT ? fail_as_unknown(error)
                                                 : error_errno(error, "cannot remove %s", path));
}
