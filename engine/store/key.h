/* The store's secret key, and signatures (HMAC-SHA256) made with it. */
#pragma once

#include "engine/base/text.h"

#include <sodium.h>

typedef struct {
    unsigned char bytes[crypto_auth_hmacsha256_KEYBYTES];
} Key;

typedef struct {
    unsigned char bytes[crypto_auth_hmacsha256_BYTES];
} Signature;

/* Refuses a file that is missing, damaged, another user's, or open to others. */
bool key_load(const char *path, Key *key, Error *error) MUST_CHECK;

/* Writes a new random key, whole or not at all. */
bool key_create(Arena *arena, const char *path, Error *error) MUST_CHECK;

/* signer_start -> signer_add... -> signer_finish. The purpose and each field are framed by their
 * length, so no two messages sign alike. */
typedef crypto_auth_hmacsha256_state Signer;

void signer_start(Signer *signer, const Key *key, const char *purpose);
void signer_add_number(Signer *signer, int64_t number);
void signer_add_bytes(Signer *signer, const void *bytes, size_t length);
void signer_add_string(Signer *signer, const char *string_or_null);
Signature signer_finish(Signer *signer);

/* The signature of one field. */
Signature key_sign(const Key *key, const char *purpose, const void *bytes, size_t length);

/* In constant time. */
bool signature_equal(const Signature *left, const Signature *right);

char *signature_to_hex(Arena *arena, const Signature *signature);

/* Fails on NULL, and on anything but exactly one signature. */
bool signature_from_hex(const char *hex, Signature *signature) MUST_CHECK;
