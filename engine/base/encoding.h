/* Bytes as ASCII, by libsodium. Results live in the arena. */
#pragma once

#include "engine/base/text.h"

const char *hex_encode(Arena *arena, const void *bytes, size_t length);
const char *base64_encode(Arena *arena, const char *bytes, size_t length);

/* In lower-case hex: the SHA-256 of the bytes, and `length` random ones. */
const char *sha256_hex(Arena *arena, const char *bytes, size_t length);
const char *random_hex(Arena *arena, size_t length);
