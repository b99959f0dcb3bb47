#include "backends/e2b/helper/envd.h"

#include "backends/common/transfer/transfer.h"
#include "engine/base/encoding.h"
#include "engine/base/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum { SCRIPT_PATIENCE_MS = 10 * 60 * 1000, KEPT_WORDS = 512 };

#define ENVD_PORT "49983"
#define AS_USER "Authorization: Basic dXNlcjo=" /* "user:" */
#define CONNECT_VERSION "Connect-Protocol-Version: 1"

typedef struct {
    Text out;
    Text err;
} Words;

typedef struct {
    int file;
    size_t size;
} Download;

static bool call(Service *service, Arena *arena, const Sandbox *sandbox, const char *path,
                 Exchange *exchange, Error *error)
{
    exchange->url = service->sandbox_url ? str_format(arena, "%s%s", service->sandbox_url, path)
                                         : str_format(arena, "https://" ENVD_PORT "-%s.%s%s",
                                                      sandbox->id, sandbox->domain, path);
    strings_pushf(arena, &exchange->headers, "E2b-Sandbox-Id: %s", sandbox->id);
    strings_push(arena, &exchange->headers, "E2b-Sandbox-Port: " ENVD_PORT);
    strings_pushf(arena, &exchange->headers, "X-Access-Token: %s", sandbox->token);
    strings_push(arena, &exchange->headers, AS_USER);
    if (service_exchange(service, arena, exchange, error)) {
        return true;
    }
    return exchange->status == HTTP_BAD_GATEWAY &&
           error_set(error, "the sandbox %s has expired or was destroyed", sandbox->id);
}

static Text describe_process(Arena *arena, const Process *process)
{
    Text json = text_new(arena);
    text_add(&json, "{\"process\":{\"cmd\":\"/bin/sh\",\"args\":[\"-c\",");
    json_write_string(&json, process->script);
    text_addf(&json, "],\"cwd\":\"/\"},\"stdin\":%s}", process->has_input ? "true" : "false");
    Text framed = text_new(arena);
    events_frame(&framed, text_string(&json));
    return framed;
}

bool envd_start(Service *service, const Sandbox *sandbox, const Process *process, int *status,
                Error *error)
{
    AUTO_ARENA Arena *arena = arena_child(service->arena);
    const Text body = describe_process(arena, process);
    Events events = {.listener = process->listener, .pending = text_new(arena)};
    Exchange exchange = {.method = "POST",
                         .headers = STRINGS(arena, "Content-Type: application/connect+json",
                                            CONNECT_VERSION, "Keepalive-Ping-Interval: 50"),
                         .body = &body,
                         .unhurried = true,
                         .receive = events_receive,
                         .context = &events};
    if (process->timeout_ms > 0) {
        strings_pushf(arena, &exchange.headers, "Connect-Timeout-Ms: %" PRId64,
                      process->timeout_ms);
    }
    const bool whole = call(service, arena, sandbox, "/process.Process/Start", &exchange, error);
    *status = events.status;
    /* Once it has ended its status stands, whatever became of the connection. */
    return events.ended || (whole && error_set(error, "the sandbox stopped answering"));
}

static bool keep_words(void *context, int stream, const char *bytes, size_t length, Error *error)
{
    (void)error;
    Words *words = context;
    Text *kept = stream == STDOUT_FILENO ? &words->out : &words->err;
    const size_t room = KEPT_WORDS - kept->length;
    text_add_bytes(kept, bytes, length < room ? length : room);
    return true;
}

bool envd_script(Service *service, const Sandbox *sandbox, const char *script, Text *said,
                 Error *error)
{
    Words words = {text_new(service->arena), text_new(service->arena)};
    const Process process = {.script = script,
                             .timeout_ms = SCRIPT_PATIENCE_MS,
                             .listener = {.context = &words, .output = keep_words}};
    int status = 0;
    if (!envd_start(service, sandbox, &process, &status, error)) {
        return false;
    }
    if (said) {
        *said = words.out;
    }
    return status == 0 || error_set(error, "status %d: %s", status,
                                    str_trim(service->arena, text_string(&words.err)));
}

Delivery envd_send_input(Service *service, const Sandbox *sandbox, int64_t pid, const char *bytes,
                         size_t length, Error *error)
{
    AUTO_ARENA Arena *arena = arena_child(service->arena);
    Text body = text_new(arena);
    text_addf(&body, "{\"process\":{\"pid\":%" PRId64 "}", pid);
    if (length > 0) {
        text_addf(&body, ",\"input\":{\"stdin\":\"%s\"}", base64_encode(arena, bytes, length));
    }
    text_add(&body, "}");
    Exchange exchange = {.method = "POST",
                         .headers =
                             STRINGS(arena, "Content-Type: application/json", CONNECT_VERSION),
                         .body = &body,
                         .unhurried = true}; /* it is answered when the process has read */
    const char *path = length > 0 ? "/process.Process/SendInput" : "/process.Process/CloseStdin";
    if (call(service, arena, sandbox, path, &exchange, error)) {
        return DELIVERED;
    }
    return exchange.status == HTTP_NOT_FOUND || exchange.status == HTTP_SERVER_ERROR
               ? DELIVERY_UNWANTED
               : DELIVERY_LOST;
}

static const char *files_path(Arena *arena, const char *remote)
{
    return str_format(arena, "/files?path=%s&username=user", remote);
}

bool envd_upload(Service *service, const Sandbox *sandbox, const char *local, const char *remote,
                 Error *error)
{
    Arena *arena = service->arena;
    Exchange exchange = {.method = "POST", .upload = local};
    return call(service, arena, sandbox, files_path(arena, remote), &exchange, error);
}

static bool save(void *context, const char *bytes, size_t length, Error *error)
{
    Download *download = context;
    download->size += length;
    if (download->size > TRANSFER_MAX_BYTES) {
        return error_set(error, "it is above %d bytes", TRANSFER_MAX_BYTES);
    }
    return fd_write_all(download->file, bytes, length) || error_errno(error, "cannot save it");
}

bool envd_download(Service *service, const Sandbox *sandbox, const char *remote, const char *local,
                   Error *error)
{
    Arena *arena = service->arena;
    AUTO_CLOSE int file = open(local, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE_MODE);
    if (file < 0) {
        return error_errno(error, "cannot write %s", local);
    }
    Download download = {.file = file};
    Exchange exchange = {.method = "GET", .receive = save, .context = &download};
    return call(service, arena, sandbox, files_path(arena, remote), &exchange, error);
}
