#include "engine/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Paths can be longer than the whole message, so the cause is given its room first. */
static void compose(Error *error, const char *cause, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

static void compose(Error *error, const char *cause, const char *format, va_list arguments)
{
    static const char SEPARATOR[] = ": ";
    const size_t cause_length = strnlen(cause, ERROR_MESSAGE_SIZE * 3 / 4);
    const size_t room = ERROR_MESSAGE_SIZE - cause_length - sizeof SEPARATOR;
    Error composed = {{0}};

    if (vsnprintf(composed.message, room, format, arguments) < 0) {
        composed.message[0] = '\0';
    }
    if (cause_length) {
        char *end = stpcpy(composed.message + strlen(composed.message), SEPARATOR);
        memcpy(end, cause, cause_length);
    }
    *error = composed;
}

bool error_set(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, "", format, arguments);
    va_end(arguments);
    return false;
}

bool error_errno(Error *error, const char *format, ...)
{
    const int number = errno;
    va_list arguments;
    va_start(arguments, format);
    compose(error, strerror(number), format, arguments);
    va_end(arguments);
    errno = number;
    return false;
}

bool error_prefix(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, error->message, format, arguments);
    va_end(arguments);
    return false;
}
