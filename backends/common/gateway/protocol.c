#include "backends/common/gateway/protocol.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789._-"

enum { LARGEST_FAILURE = 999 };

RelayMessage relay_message(RelayMessageKind kind, int64_t id, int64_t value, const char *text)
{
    RelayMessage message = {.kind = kind, .id = id, .value = value};
    if (text != NULL) {
        memcpy(message.text, text, strnlen(text, sizeof message.text - 1));
    }
    return message;
}

static bool is_name(const char *text, const char *characters)
{
    const size_t length = strnlen(text, LONGEST_HOST_NAME + 1);
    return length > 0 && length <= LONGEST_HOST_NAME && strspn(text, characters) == length;
}

bool relay_report_is_valid(const RelayMessage *report)
{
    switch (report->kind) {
    case FROM_RELAY_QUERY:
        return is_name(report->text, NAME_CHARACTERS);
    case FROM_RELAY_CONNECT:
        return is_name(report->text, NAME_CHARACTERS "*:") && report->id < 0 && report->value > 0 &&
               report->value <= UINT16_MAX;
    case FROM_RELAY_FAILED:
        return report->value >= -LARGEST_FAILURE && report->value <= LARGEST_FAILURE;
    case FROM_RELAY_CLOSED:
        return report->sent_bytes >= 0 && report->received_bytes >= 0;
    default:
        return report->kind == FROM_RELAY_MOVING || report->kind == FROM_RELAY_FINISHED;
    }
}
