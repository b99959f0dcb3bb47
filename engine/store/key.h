/* The store's secret key, and signatures (HMAC-SHA256) made with it.
 *
 * No child process gets the key, since a sandbox's init process and an expression's interpreter are
 * forks that never exec. The key is in a mapping that children do not inherit. Only key_sign()
 * reads it, and wipes what it used before any thread can fork. */
#pragma once

#include "engine/base/text.h"

#include <sodium.h>
#include <sys/types.h>

/* Starts zeroed. */
typedef struct {
    unsigned char *bytes;
    pid_t process; /* the one in which `bytes` is mapped */
} Key;

typedef struct {
    unsigned char bytes[crypto_auth_hmacsha256_BYTES];
} Signature;

/* Refuses a file that is missing, damaged, another user's, or open to others. Replaces what `key`
 * held. Unload it after a failure too. */
bool key_load(const char *path, Key *key, Error *error) MUST_CHECK;
void key_unload(Key *key);

/* AUTO_KEY Key key = {0}; */
#define AUTO_KEY __attribute__((cleanup(key_unload)))

/* False in a child of the process that loaded it. */
bool key_is_loaded(const Key *key);

/* Writes a new random key, whole or not at all. */
bool key_create(Arena *arena, const char *path, Error *error) MUST_CHECK;

/* One part of a signed message. It borrows its bytes, and is framed by their length, so no two
 * messages sign alike. */
typedef struct {
    int64_t number;
    const void *bytes; /* `number` of them, or NULL */
} SignedField;

SignedField signed_number(int64_t number);
SignedField signed_bytes(const void *bytes, size_t length);
SignedField signed_string(const char *string_or_null);

/* With a key that is not loaded the result is random, so it matches nothing. */
Signature key_sign(const Key *key, const char *purpose, const SignedField *fields, size_t count);

#define KEY_SIGN(key, purpose, ...)                                                                \
    key_sign((key), (purpose), (const SignedField[]){__VA_ARGS__},                                 \
             COUNT_OF(((const SignedField[]){__VA_ARGS__})))

/* No thread signs between these. fork() calls them itself. A bare clone() must pause before it, and
 * resume after it in both processes. */
void signing_pause(void);
void signing_resume(void);

/* In constant time. */
bool signature_equal(const Signature *left, const Signature *right);

char *signature_to_hex(Arena *arena, const Signature *signature);

/* Fails on NULL, and on anything but exactly one signature. */
bool signature_from_hex(const char *hex, Signature *signature) MUST_CHECK;
