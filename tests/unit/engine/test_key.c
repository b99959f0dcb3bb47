#include "tests/unit/support/support.h"

#include "backends/common/process/native.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/store/database.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILDREN = 16, PIECE = 16, PATIENCE_SECONDS = 120, LARGEST_MAPPING = 16 * 1024 * 1024 };

typedef struct {
    Key key;
    atomic_bool signs;
    atomic_bool stop;
} Signing;

static const char *load_new_key(Fixture *fixture, Key *key)
{
    const char *path = path_join(fixture->arena, fixture->root, "key");
    assert_true(sodium_init() >= 0);
    assert_ok(fixture, key_create(fixture->arena, path, &fixture->error));
    assert_ok(fixture, key_load(path, key, &fixture->error));
    return path;
}

static void *sign_until_stopped(void *context)
{
    Signing *signing = context;
    while (!signing->stop) {
        (void)KEY_SIGN(&signing->key, "test", signed_number(1));
        signing->signs = true;
    }
    return NULL;
}

static bool has_a_half(const void *memory, size_t size, const void *secret)
{
    return memmem(memory, size, secret, PIECE) ||
           memmem(memory, size, (const char *)secret + PIECE, PIECE);
}

/* Half of the key, of one of its pads, or of the hash state after a pad. */
static bool has_a_trace(const void *memory, size_t size, const Key *key)
{
    unsigned char inner[2 * PIECE];
    unsigned char outer[2 * PIECE];
    for (size_t i = 0; i < sizeof inner; i++) {
        inner[i] = key->bytes[i] ^ 0x36;
        outer[i] = key->bytes[i] ^ 0x5c;
    }
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, key->bytes, sizeof inner);
    return has_a_half(memory, size, key->bytes) || has_a_half(memory, size, inner) ||
           has_a_half(memory, size, outer) || has_a_half(memory, size, state.ictx.state) ||
           has_a_half(memory, size, state.octx.state);
}

/* The larger mappings are the sanitizers'. */
static bool holds_the_key(Arena *parent, pid_t pid, const Key *key)
{
    AUTO_ARENA Arena *arena = arena_child(parent);
    FILE *maps = fopen(str_format(arena, "/proc/%d/maps", pid), "re");
    AUTO_CLOSE int fd = open(str_format(arena, "/proc/%d/mem", pid), O_RDONLY | O_CLOEXEC);
    assert_true(maps && fd >= 0);
    char *memory = arena_buffer(arena, LARGEST_MAPPING);
    bool found = false;
    char line[2 * PATH_MAX];
    while (!found && fgets(line, sizeof line, maps)) {
        char *rest = NULL;
        const size_t start = strtoul(line, &rest, 16);
        const size_t size = strtoul(rest + 1, &rest, 16) - start;
        if (str_starts_with(rest, " rw") && size <= LARGEST_MAPPING) {
            assert_int_equal(pread(fd, memory, size, (off_t)start), size);
            found = has_a_trace(memory, size, key);
        }
    }
    assert_int_equal(fclose(maps), 0);
    return found;
}

static void no_child_gets_the_key_while_another_thread_signs(void **state)
{
    Fixture *fixture = *state;
    Signing signing = {0};
    load_new_key(fixture, &signing.key);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, sign_until_stopped, &signing), 0);
    pid_t children[CHILDREN];
    for (size_t i = 0; i < CHILDREN; i++) {
        for (signing.signs = false; !signing.signs;) {
        }
        children[i] = i % 2 ? fork() : native_fork_init(0, -1);
        if (children[i] == 0) {
            _exit((int)sleep(PATIENCE_SECONDS));
        }
        assert_true(children[i] > 0);
    }
    signing.stop = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    int holders = 0;
    for (size_t i = 0; i < CHILDREN; i++) {
        holders += holds_the_key(fixture->arena, children[i], &signing.key);
        assert_int_equal(kill(children[i], SIGKILL), 0);
        assert_int_equal(waitpid(children[i], NULL, __WALL), children[i]);
    }
    assert_int_equal(holders, 0);
    assert_true(holds_the_key(fixture->arena, getpid(), &signing.key));
    key_unload(&signing.key);
}

static void assert_true_in_child(pid_t child)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void a_child_signs_only_with_a_key_that_it_loaded(void **state)
{
    Fixture *fixture = *state;
    AUTO_KEY Key key = {0};
    const char *path = load_new_key(fixture, &key);
    const Signature right = KEY_SIGN(&key, "test", signed_number(1));
    const pid_t child = fork();
    if (child == 0) {
        const Signature first = KEY_SIGN(&key, "test", signed_number(1));
        const Signature second = KEY_SIGN(&key, "test", signed_number(1));
        const bool loaded = key_load(path, &key, &fixture->error);
        const Signature third = KEY_SIGN(&key, "test", signed_number(1));
        _exit(signature_equal(&first, &second) || !loaded || !signature_equal(&third, &right));
    }
    assert_true_in_child(child);
}

static void a_child_cannot_use_its_parents_store(void **state)
{
    Fixture *fixture = *state;
    Store *store = store_open(fixture->arena, &fixture->host, &fixture->error);
    assert_ok(fixture, store);
    const pid_t child = fork();
    if (child == 0) {
        _exit(transaction_begin_write(store, &fixture->error) ||
              !strstr(fixture->error.message, "before a fork"));
    }
    assert_true_in_child(child);
    assert_ok(fixture, transaction_begin_write(store, &fixture->error));
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(no_child_gets_the_key_while_another_thread_signs),
        FIXTURE_TEST(a_child_signs_only_with_a_key_that_it_loaded),
        FIXTURE_TEST(a_child_cannot_use_its_parents_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
