#include "tests/unit/support/support.h"

#include "engine/base/secret_arena.h"
#include "engine/store/masking/known_values.h"
#include "engine/store/masking/secrets.h"
#include "engine/store/masking/stream_mask.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 3000, MOST_VALUES = 5, MOST_PIECES = 30, LONGEST_PIECE = 20 };

static Strings given(Arena *arena, const void *context)
{
    (void)arena;
    return *(const Strings *)context;
}

static StreamMask *mask_of(Arena *arena, const Strings *values)
{
    OutputSecrets *secrets = ARENA_NEW(arena, OutputSecrets);
    *secrets = (OutputSecrets){.arena = arena, .load = given, .context = values};
    return stream_mask_new(secrets);
}

static const char *feed(StreamMask *mask, const char *text)
{
    return text_string(stream_mask_feed(mask, text, strlen(text)));
}

static Text mask_whole(Arena *arena, const Strings *values, const Text *input)
{
    Text output = text_new(arena);
    for (size_t at = 0; at < input->length;) {
        size_t longest = 0;
        for (size_t i = 0; i < values->count; i++) {
            const size_t length = strlen(values->items[i]);
            if (length > longest && strncmp(input->bytes + at, values->items[i], length) == 0) {
                longest = length;
            }
        }
        if (longest) {
            text_add(&output, SECRET_MASK);
        } else {
            text_add_char(&output, input->bytes[at]);
        }
        at += longest ? longest : 1;
    }
    return output;
}

static size_t below(unsigned *seed, size_t limit)
{
    return limit ? (size_t)rand_r(seed) % limit : 0;
}

/* So few letters that values overlap, and begin one another. */
static Strings random_values(Arena *arena, unsigned *seed)
{
    Strings values = {0};
    for (size_t left = 1 + below(seed, MOST_VALUES); left; left--) {
        Text value = text_new(arena);
        text_add(&value, values.count && below(seed, 3) == 0 ? values.items[0] : "");
        for (size_t left_in_value = (value.length ? 1 : SHORTEST_MASKED_VALUE) + below(seed, 9);
             left_in_value; left_in_value--) {
            text_add_char(&value, "aaab-\xff"[below(seed, 6)]);
        }
        strings_push(arena, &values, text_string(&value));
    }
    return values;
}

static Text random_input(Arena *arena, unsigned *seed, const Strings *values)
{
    Text input = text_new(arena);
    for (size_t left = below(seed, MOST_PIECES); left && values->count; left--) {
        const char *value = values->items[below(seed, values->count)];
        const size_t length = strlen(value);
        text_add_bytes(&input, value, below(seed, 2) ? length : below(seed, length));
        text_add_bytes(&input, &"ab \n\0\xff-a"[below(seed, 7)], below(seed, 3));
    }
    return input;
}

static Text mask_in_pieces(Arena *arena, unsigned *seed, const Strings *values, const Text *input,
                           bool pauses)
{
    StreamMask *mask = mask_of(arena, values);
    Text output = text_new(arena);
    for (size_t at = 0; at < input->length;) {
        size_t length = 1 + below(seed, below(seed, 8) ? LONGEST_PIECE : input->length);
        length = length < input->length - at ? length : input->length - at;
        const Text *piece = stream_mask_feed(mask, input->bytes + at, length);
        text_add_bytes(&output, piece->bytes, piece->length);
        at += length;
        if (at == input->length || (pauses && stream_mask_holds_briefly(mask))) {
            piece = stream_mask_release(mask);
            text_add_bytes(&output, piece->bytes, piece->length);
        }
    }
    return output;
}

static void test_any_chunking_gives_what_the_whole_buffer_does(void **state)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        AUTO_ARENA Arena *arena = arena_child(((Fixture *)*state)->arena);
        unsigned seed = round;
        const Strings values = random_values(arena, &seed);
        const Text input = random_input(arena, &seed, &values);
        const Text expected = mask_whole(arena, &values, &input);
        const Text output = mask_in_pieces(arena, &seed, &values, &input, false);
        assert_int_equal(output.length, expected.length);
        assert_memory_equal(text_string(&output), text_string(&expected), expected.length);

        const Text paused = mask_in_pieces(arena, &seed, &values, &input, true);
        for (size_t i = 0; i < values.count; i++) {
            const char *value = values.items[i];
            assert_null(memmem(text_string(&paused), paused.length, value, strlen(value)));
        }
    }
}

static void test_only_a_likely_start_waits_through_a_pause(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const Strings values = STRINGS(arena, "Pass4word9xyzzy");
    StreamMask *mask = mask_of(arena, &values);
    assert_string_equal(feed(mask, "Password:"), "Password:");
    assert_string_equal(feed(mask, " Pa"), " ");
    assert_true(stream_mask_holds_briefly(mask));
    assert_string_equal(text_string(stream_mask_release(mask)), "Pa");
    assert_string_equal(feed(mask, "ss4w"), "");
    assert_false(stream_mask_holds_briefly(mask));
    assert_string_equal(feed(mask, "ord9xyzzy"), SECRET_MASK);
}

static void test_a_right_guess_is_held_back_like_a_wrong_one(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const Strings values = STRINGS(arena, "Pass4word9xyzzy");
    assert_string_equal(feed(mask_of(arena, &values), "Pass4"), "");
    assert_string_equal(feed(mask_of(arena, &values), "Pass5"), "");
}

static void test_the_values_that_count(void **state)
{
    static const char *const ROWS[][3] = {
        {".env", "NODE_ENV=production\nPORT=3000\nHOST=localhost\nDB_PASSWORD=postgres\n", ""},
        {".env", "KEY_FILE=/etc/k3y.pem\nTOKEN=${OTHER_1}\nSECRET=xxxxxxxxxxxxxxxx\nPIN=123456",
         ""},
        {".env", "DB_USER=shop_app1\nDB_PASSWORD=shop_app1\nGIT_SHA=0a1b2c3d4e5f6a7b", ""},
        {".env", "API=https://api.example.test/v1\nMODEL=big-4-20241022\nPASSWORD=abc123", ""},
        {".env", "export API_TOKEN=t0ken-one # old\r\n", "t0ken-one"},
        {".env", "PASSWORD=\"two w0rds \\\"#x\"\nSECRET='it$-9-lives'",
         "it$-9-lives|two w0rds \"#x"},
        {".env", "DATABASE_URL=postgres://shop:p$ss(w0rd@db/shop", "p$ss(w0rd"},
        {".env", "DB=Server=db;Password=s3cret-pw;Pooling=true", "s3cret-pw"},
        {".env", "STRIPE=Zx81Kq0PmW3vTn", "Zx81Kq0PmW3vTn"},
        {".env", "HOOK=https://h.test/T1/Zx81Kq0PmW3vTn55aaBB", "Zx81Kq0PmW3vTn55aaBB"},
        {".env", "SECRET=\"first-l1ne\nsecond-l1ne\"", "first-l1ne|second-l1ne"},
        {"a.json", "{\"id\":\"Zx81Kq0PmW3vTn\",\"client_secret\":\"s3cret-pw\"}", "s3cret-pw"},
        {"k.pem", "-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYD\nK2VwBCIE\n-----END PRIVATE KEY-----",
         "K2VwBCIE|MC4CAQAwBQYD"},
        {"credentials", "[default]\naws_secret_access_key = wJalr/K7MDENG\n", "wJalr/K7MDENG"},
        {".npmrc", "//r.test/:_authToken=t0ken-one\n", "t0ken-one"},
        {".netrc", "machine a.test login developer1 password s3cret-pw\n", "s3cret-pw"},
        {".pgpass", "db:5432:*:developer1:s3cret-pw\n", "s3cret-pw"},
        {"master.key", "0a1b2c3d4e5f6a7b\n", "0a1b2c3d4e5f6a7b"},
    };
    Arena *arena = ((Fixture *)*state)->arena;
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        KnownValues known = {.arena = arena};
        known_values_add_file(&known, ROWS[i][0], ROWS[i][1]);
        const Strings values = known_values_finish(&known);
        assert_string_equal(strings_join(arena, &values, "|"), ROWS[i][2]);
    }
}

static bool a_fork_has(char *memory)
{
    const pid_t child = fork();
    if (child == 0) {
        const size_t page = (size_t)getpagesize();
        _exit(msync(memory - (uintptr_t)memory % page, page, MS_ASYNC) == 0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WEXITSTATUS(status);
}

static void test_no_fork_inherits_a_secret_arena(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    assert_true(a_fork_has(str_copy(arena, "ordinary")));
    assert_false(a_fork_has(str_copy(arena_child(secret_arena(arena)), "secret")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(test_any_chunking_gives_what_the_whole_buffer_does),
        FIXTURE_TEST(test_only_a_likely_start_waits_through_a_pause),
        FIXTURE_TEST(test_a_right_guess_is_held_back_like_a_wrong_one),
        FIXTURE_TEST(test_the_values_that_count),
        FIXTURE_TEST(test_no_fork_inherits_a_secret_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
