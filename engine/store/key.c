#include "engine/store/key.h"

#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESTORE_ADVICE                                                                             \
    "restore it, or move bailiff.db* and bailiff.key aside to start a new history"

bool key_load(const char *path, Key *key, Error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 && errno == ENOENT) {
        return error_set(error, "the signing key %s is missing; " RESTORE_ADVICE, path);
    }
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        return error_errno(error, "cannot read the signing key %s", path);
    }
    if (status.st_uid != geteuid()) {
        return error_set(error, "the signing key %s belongs to another user; " RESTORE_ADVICE,
                         path);
    }
    if (status.st_mode & (S_IRWXG | S_IRWXO)) {
        return error_set(error, "the signing key %s is open to other users; chmod 600 it", path);
    }
    if (status.st_size != sizeof key->bytes ||
        read(fd, key->bytes, sizeof key->bytes) != sizeof key->bytes) {
        return error_set(error, "the signing key %s is damaged; " RESTORE_ADVICE, path);
    }
    return true;
}

bool key_create(Arena *arena, const char *path, Error *error)
{
    Key key;
    randombytes_buf(key.bytes, sizeof key.bytes);
    const Text content = {.bytes = (char *)key.bytes, .length = sizeof key.bytes};
    const bool written = file_replace(arena, path, &content, error);
    sodium_memzero(&key, sizeof key);
    return written;
}

void signer_start(Signer *signer, const Key *key, const char *purpose)
{
    crypto_auth_hmacsha256_init(signer, key->bytes, sizeof key->bytes);
    signer_add_string(signer, purpose);
}

void signer_add_number(Signer *signer, int64_t number)
{
    unsigned char little_endian[sizeof number];
    for (size_t i = 0; i < sizeof little_endian; i++) {
        little_endian[i] = (unsigned char)((uint64_t)number >> (i * CHAR_BIT));
    }
    crypto_auth_hmacsha256_update(signer, little_endian, sizeof little_endian);
}

void signer_add_bytes(Signer *signer, const void *bytes, size_t length)
{
    signer_add_number(signer, (int64_t)length);
    crypto_auth_hmacsha256_update(signer, bytes, length);
}

void signer_add_string(Signer *signer, const char *string_or_null)
{
    if (string_or_null) {
        signer_add_bytes(signer, string_or_null, strlen(string_or_null));
    } else {
        signer_add_number(signer, -1);
    }
}

Signature signer_finish(Signer *signer)
{
    Signature signature;
    crypto_auth_hmacsha256_final(signer, signature.bytes);
    return signature;
}

Signature key_sign(const Key *key, const char *purpose, const void *bytes, size_t length)
{
    Signer signer;
    signer_start(&signer, key, purpose);
    signer_add_bytes(&signer, bytes, length);
    return signer_finish(&signer);
}

bool signature_equal(const Signature *left, const Signature *right)
{
    return sodium_memcmp(left->bytes, right->bytes, sizeof left->bytes) == 0;
}

char *signature_to_hex(Arena *arena, const Signature *signature)
{
    const size_t size = 2 * sizeof signature->bytes + 1;
    return sodium_bin2hex(arena_alloc(arena, size), size, signature->bytes,
                          sizeof signature->bytes);
}

bool signature_from_hex(const char *hex, Signature *signature)
{
    const size_t size = sizeof signature->bytes;
    return hex && strlen(hex) == 2 * size &&
           sodium_hex2bin(signature->bytes, size, hex, 2 * size, NULL, NULL, NULL) == 0;
}
