#include "backends/e2b/helper/events.h"

#include "engine/formats/json.h"

#include <arpa/inet.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

enum {
    HEADER_SIZE = 5,
    FLAG_MESSAGE = 0,
    FLAG_END = 2,
    LARGEST_FRAME = 4 * 1024 * 1024,
    STATUS_SIGNAL_BASE = 128,
    HIGHEST_STATUS = 255,
};

/* As Go names them. */
static const struct {
    const char *words;
    int number;
} DEATHS[] = {
    {"signal: hangup", SIGHUP},       {"signal: interrupt", SIGINT},
    {"signal: quit", SIGQUIT},        {"signal: aborted", SIGABRT},
    {"signal: terminated", SIGTERM},  {"signal: segmentation fault", SIGSEGV},
    {"signal: broken pipe", SIGPIPE},
};

void events_frame(Text *stream, const char *json)
{
    const uint32_t length = htonl((uint32_t)strlen(json));
    text_add_char(stream, FLAG_MESSAGE);
    text_add_bytes(stream, (const char *)&length, sizeof length);
    text_add(stream, json);
}

static bool pass_output(Events *events, const json_t *field, int stream, Error *error)
{
    const size_t length = json_string_length(field);
    if (length == 0) {
        return true;
    }
    AUTO_ARENA Arena *scratch = arena_child(events->pending.arena);
    char *bytes = arena_alloc(scratch, length);
    size_t count = 0;
    if (sodium_base642bin((unsigned char *)bytes, length, json_string_value(field), length, "=",
                          &count, NULL, sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0) {
        return error_set(error, "the sandbox sent output that is not base64");
    }
    return events->listener.output(events->listener.context, stream, bytes, count, error);
}

static int signal_named(const char *words)
{
    for (size_t i = 0; words && i < COUNT_OF(DEATHS); i++) {
        if (str_starts_with(words, DEATHS[i].words)) {
            return DEATHS[i].number;
        }
    }
    return SIGKILL;
}

/* Zero is left out, as are all of Protobuf's defaults. Death by a signal is -1. */
static bool take_end(Events *events, const json_t *end, Error *error)
{
    const json_t *field = json_object_get(end, "exitCode");
    const json_int_t code = json_integer_value(field);
    if (!json_is_object(end) || (field && !json_is_integer(field)) || code > HIGHEST_STATUS) {
        return error_set(error, "the sandbox sent an impossible exit code");
    }
    const char *words = json_string_value(json_object_get(end, "status"));
    events->status = code < 0 ? STATUS_SIGNAL_BASE + signal_named(words) : (int)code;
    events->ended = true;
    return true;
}

static bool take_event(Events *events, const json_t *event, Error *error)
{
    const Listener *listener = &events->listener;
    const json_t *start = json_object_get(event, "start");
    const json_t *data = json_object_get(event, "data");
    const json_t *end = json_object_get(event, "end");
    if (start && listener->started) {
        listener->started(listener->context, json_get_number(start, "pid"));
    }
    if (json_object_get(event, "keepalive") && listener->idling) {
        listener->idling(listener->context);
    }
    return pass_output(events, json_object_get(data, "stdout"), STDOUT_FILENO, error) &&
           pass_output(events, json_object_get(data, "stderr"), STDERR_FILENO, error) &&
           (!end || take_end(events, end, error));
}

/* A failure comes here, under the status 200. */
static bool take_trailer(const json_t *trailer, Error *error)
{
    const json_t *failure = json_object_get(trailer, "error");
    const char *code = json_string_value(json_object_get(failure, "code"));
    const char *message = json_string_value(json_object_get(failure, "message"));
    return !json_is_object(failure) ||
           error_set(error, "the sandbox reported %s: %s", code ? code : "an error",
                     message ? message : "no reason given");
}

static bool take_frame(Events *events, const char *frame, size_t length, Error *error)
{
    json_auto_t *message = json_loadb(frame + HEADER_SIZE, length, 0, NULL);
    if (!json_is_object(message) || (*frame != FLAG_MESSAGE && *frame != FLAG_END)) {
        return error_set(error, "the sandbox sent a damaged message");
    }
    return *frame == FLAG_END ? take_trailer(message, error)
                              : take_event(events, json_object_get(message, "event"), error);
}

bool events_receive(void *context, const char *bytes, size_t length, Error *error)
{
    Events *events = context;
    Text *pending = &events->pending;
    text_add_bytes(pending, bytes, length);
    size_t used = 0;
    while (pending->length - used >= HEADER_SIZE) {
        uint32_t size = 0;
        memcpy(&size, pending->bytes + used + 1, sizeof size);
        size = ntohl(size);
        if (size > LARGEST_FRAME) {
            return error_set(error, "the sandbox sent a message above %d bytes", LARGEST_FRAME);
        }
        if (pending->length - used - HEADER_SIZE < size) {
            break;
        }
        if (!take_frame(events, pending->bytes + used, size, error)) {
            return false;
        }
        used += HEADER_SIZE + size;
    }
    if (used > 0) {
        memmove(pending->bytes, pending->bytes + used, pending->length - used);
        text_truncate(pending, pending->length - used);
    }
    return true;
}
