#include "backends/common/process/init/channel.h"

#include "backends/common/process/native.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    char bytes[CMSG_SPACE(sizeof(int))];
    struct cmsghdr alignment;
} Attachment;

bool channel_open(int ends[2])
{
    return native_message_pair(ends);
}

bool channel_send_bytes(int channel, const void *bytes, size_t size, int descriptor)
{
    struct iovec content = {(void *)bytes, size};
    struct msghdr header = {.msg_iov = &content, .msg_iovlen = 1};
    Attachment attachment = {0};
    if (descriptor >= 0) {
        header.msg_control = attachment.bytes;
        header.msg_controllen = sizeof attachment.bytes;
        attachment.alignment = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&attachment.alignment), &descriptor, sizeof descriptor);
    }
    return TEMP_FAILURE_RETRY(sendmsg(channel, &header, MSG_NOSIGNAL)) == (ssize_t)size;
}

void channel_send(int channel, const Message *message, int descriptor)
{
    channel_send_bytes(channel, message, sizeof *message, descriptor);
}

void channel_say(int channel, MessageKind kind, int value)
{
    channel_send(channel, &(Message){.kind = kind, .value = value}, -1);
}

/* `into` is zeroed, and stays terminated. */
static void copy_start(char *into, size_t size, const char *string)
{
    if (string != NULL) {
        memcpy(into, string, strnlen(string, size - 1));
    }
}

void channel_send_failure(int channel, const SetupFailure *failure)
{
    Message message = {.kind = REPORT_SETUP_FAILED, .value = failure->number};
    copy_start(message.failure.step, sizeof message.failure.step, failure->step);
    copy_start(message.failure.object, sizeof message.failure.object, failure->object);
    channel_send(channel, &message, -1);
}

ssize_t channel_receive_bytes(int channel, void *bytes, size_t size, int *descriptor)
{
    struct iovec content = {bytes, size};
    struct msghdr header = {.msg_iov = &content, .msg_iovlen = 1};
    Attachment attachment = {0};
    if (descriptor != NULL) {
        *descriptor = -1;
        header.msg_control = attachment.bytes;
        header.msg_controllen = sizeof attachment.bytes;
    }
    /* A peer that leaves with messages unread causes one ECONNRESET, ahead of its last words. */
    ssize_t length = 0;
    do {
        length = native_receive(channel, &header);
    } while (length < 0 && (errno == EINTR || errno == ECONNRESET));
    if (descriptor != NULL && attachment.alignment.cmsg_type == SCM_RIGHTS) {
        memcpy(descriptor, CMSG_DATA(&attachment.alignment), sizeof *descriptor);
    }
    return length;
}

bool channel_receive(int channel, Message *message, int *descriptor)
{
    return channel_receive_bytes(channel, message, sizeof *message, descriptor) == sizeof *message;
}

bool channel_describe_failure(const Message *message, Error *error)
{
    const char *object = message->failure.object;
    errno = message->value;
    return error_errno(error, "%s%s%s", message->failure.step, *object != '\0' ? " " : "", object);
}

Usability channel_await_usable(int channel, Error *why)
{
    Message first;
    if (!channel_receive(channel, &first, NULL)) {
        error_set(why, "the sandbox's first process was killed");
        return USABILITY_UNKNOWN;
    }
    if (first.kind == REPORT_USABLE) {
        return USABILITY_CONFIRMED;
    }
    channel_describe_failure(&first, why);
    error_prefix(why, "cannot use namespaces");
    return first.value == EAGAIN || first.value == ENOMEM ? USABILITY_UNKNOWN : USABILITY_REFUTED;
}
