#include "engine/base/encoding.h"

#include <sodium.h>

const char *hex_encode(Arena *arena, const void *bytes, size_t length)
{
    const size_t size = 2 * length + 1;
    return sodium_bin2hex(arena_alloc(arena, size), size, bytes, length);
}

const char *base64_encode(Arena *arena, const char *bytes, size_t length)
{
    const size_t size = sodium_base64_encoded_len(length, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(arena_alloc(arena, size), size, (const unsigned char *)bytes, length,
                             sodium_base64_VARIANT_ORIGINAL);
}

const char *sha256_hex(Arena *arena, const char *bytes, size_t length)
{
    unsigned char hash[crypto_hash_sha256_BYTES];
    (void)crypto_hash_sha256(hash, (const unsigned char *)bytes, length); /* it never fails */
    return hex_encode(arena, hash, sizeof hash);
}

const char *random_hex(Arena *arena, size_t length)
{
    void *bytes = arena_alloc(arena, length);
    randombytes_buf(bytes, length);
    return hex_encode(arena, bytes, length);
}
