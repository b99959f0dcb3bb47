/* How the engine reports failure: a function returns false or NULL and fills the caller's Error
 * with one line that names the object concerned. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index, first_argument)                                                  \
    __attribute__((format(printf, format_index, first_argument)))
#define MUST_CHECK __attribute__((warn_unused_result))

enum { ERROR_MESSAGE_SIZE = 1024 };

typedef struct {
    char message[ERROR_MESSAGE_SIZE]; /* may quote hostile text: escape it before showing it */
} Error;

/* Each returns false, so that `return error_set(...)` reports and fails in one statement. */
bool error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds ": " and the text of the current errno, which it leaves unchanged. */
bool error_errno(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts context and ": " before the message already there. */
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
