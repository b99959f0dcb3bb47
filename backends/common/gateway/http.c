#include "backends/common/gateway/http.h"

#include <sodium.h>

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

const char *http_base64(Arena *arena, const char *bytes, size_t length)
{
    const size_t size = sodium_base64_encoded_len(length, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(arena_alloc(arena, size), size, (const unsigned char *)bytes, length,
                             sodium_base64_VARIANT_ORIGINAL);
}
