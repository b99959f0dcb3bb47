#include "engine/store/key.h"

#include "engine/base/file.h"
#include "engine/base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESTORE_ADVICE                                                                             \
    "restore it, or move bailiff.db* and bailiff.key aside to start a new history"

enum { KEY_SIZE = crypto_auth_hmacsha256_KEYBYTES, SIGNING_STACK_SIZE = 8 * 1024 };

static pthread_mutex_t signing = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handlers_once = PTHREAD_ONCE_INIT;
static bool has_fork_handlers;

void signing_pause(void)
{
    (void)pthread_mutex_lock(&signing); /* a default mutex reports no errors */
}

void signing_resume(void)
{
    (void)pthread_mutex_unlock(&signing);
}

static void add_fork_handlers(void)
{
    has_fork_handlers = pthread_atfork(signing_pause, signing_resume, signing_resume) == 0;
}

bool key_is_loaded(const Key *key)
{
    return key->bytes && key->process == getpid();
}

/* In a child the address is free, or has been given to something else. */
void key_unload(Key *key)
{
    if (key_is_loaded(key)) {
        sodium_memzero(key->bytes, KEY_SIZE);
        (void)munmap(key->bytes, KEY_SIZE); /* a whole mapping: it cannot fail */
    }
    *key = (Key){0};
}

static bool make_room(Key *key, Error *error)
{
    void *room = mmap(NULL, KEY_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) {
        error_errno(error, "cannot make room for the signing key");
        return false;
    }
    *key = (Key){room, getpid()};
    if (pthread_once(&fork_handlers_once, add_fork_handlers) != 0 || !has_fork_handlers) {
        return error_set(error, "cannot keep the signing key from child processes: out of memory");
    }
    return platform_keep_from_children(room, KEY_SIZE) ||
           error_errno(error, "cannot keep the signing key from child processes");
}

bool key_load(const char *path, Key *key, Error *error)
{
    key_unload(key);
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
    if (!make_room(key, error)) {
        return false;
    }
    if (status.st_size != KEY_SIZE || read(fd, key->bytes, KEY_SIZE) != KEY_SIZE) {
        return error_set(error, "the signing key %s is damaged; " RESTORE_ADVICE, path);
    }
    return true;
}

bool key_create(Arena *arena, const char *path, Error *error)
{
    AUTO_KEY Key key = {0};
    if (!make_room(&key, error)) {
        return false;
    }
    randombytes_buf(key.bytes, KEY_SIZE);
    return file_replace(arena, path, &(Text){.bytes = (char *)key.bytes, .length = KEY_SIZE},
                        error);
}

SignedField signed_number(int64_t number)
{
    return (SignedField){number, NULL};
}

SignedField signed_bytes(const void *bytes, size_t length)
{
    return (SignedField){(int64_t)length, bytes};
}

SignedField signed_string(const char *string_or_null)
{
    return string_or_null ? signed_bytes(string_or_null, strlen(string_or_null))
                          : signed_number(-1);
}

static void add_field(crypto_auth_hmacsha256_state *state, SignedField field)
{
    unsigned char little_endian[sizeof field.number];
    for (size_t i = 0; i < sizeof little_endian; i++) {
        little_endian[i] = (unsigned char)((uint64_t)field.number >> (i * CHAR_BIT));
    }
    crypto_auth_hmacsha256_update(state, little_endian, sizeof little_endian);
    if (field.bytes) {
        crypto_auth_hmacsha256_update(state, field.bytes, (size_t)field.number);
    }
}

/* Neither this nor wipe_stack() is inlined, so their frames lie in the same place. */
__attribute__((noinline)) static Signature compute(const unsigned char *key, const char *purpose,
                                                   const SignedField *fields, size_t count)
{
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, key, KEY_SIZE);
    add_field(&state, signed_string(purpose));
    for (size_t i = 0; i < count; i++) {
        add_field(&state, fields[i]);
    }
    Signature signature;
    crypto_auth_hmacsha256_final(&state, signature.bytes);
    sodium_memzero(&state, sizeof state);
    return signature;
}

/* libsodium wipes its own variables, but not the copies that the compiler makes of them. */
__attribute__((noinline)) static void wipe_stack(void)
{
    unsigned char used[SIGNING_STACK_SIZE];
    sodium_memzero(used, sizeof used);
}

/* Signals wait, because a handler's frame saves the registers, perhaps on a stack of its own. */
Signature key_sign(const Key *key, const char *purpose, const SignedField *fields, size_t count)
{
    Signature signature;
    sigset_t all;
    sigset_t before;
    if (!key_is_loaded(key) || sigfillset(&all) != 0 ||
        pthread_sigmask(SIG_SETMASK, &all, &before) != 0) {
        randombytes_buf(signature.bytes, sizeof signature.bytes);
        return signature;
    }
    signing_pause();
    signature = compute(key->bytes, purpose, fields, count);
    wipe_stack();
    signing_resume();
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL); /* the kernel gave this mask */
    return signature;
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
