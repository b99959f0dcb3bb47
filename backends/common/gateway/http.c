#include "backends/common/gateway/http.h"

size_t http_head_length(const char *bytes, size_t length)
{
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] == '\n' &&
            (bytes[i - 1] == '\n' || (i > 1 && bytes[i - 1] == '\r' && bytes[i - 2] == '\n'))) {
            return i + 1;
        }
    }
    return 0;
}
