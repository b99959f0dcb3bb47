#include "tests/unit/support/support.h"

#include "engine/store/masking/secrets.h"

#include <string.h>

/* Made of pieces, so that no scanner takes them for real ones. */
/* clang-format off */
#define RANDOM "q7Zk2Lm9Xw4Rt8Bv" "3Nc6Hd1Jf5Gs0PyAe2Ui"
#define GITHUB "gh" "p_" RANDOM
#define KEY_START "-----BEGIN " "RSA PRIVATE" " KEY-----"
#define KEY_END "-----END " "RSA PRIVATE" " KEY-----"
#define AWS "AK" "IAABCDEFGHIJKLMNOP"
#define MODEL_KEY "s" "k-ant-" RANDOM
#define SLACK "xo" "xb-1234567890-abc"
#define JWT "ey" "JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"
/* clang-format on */
#define MASK SECRET_MASK

static Masker *masker_with(Fixture *fixture, const char *variable)
{
    const Strings environment = STRINGS(fixture->arena, "PWD=/srv/some-where1", variable);
    return masker_new(fixture->arena, &environment);
}

static const char *masked_with(Fixture *fixture, const char *variable, const char *command)
{
    return mask_record(masker_with(fixture, variable), &(Record){.command = command}).command;
}

static const char *masked_output(Fixture *fixture, Masker *masker, const char *output, size_t kept)
{
    Text text = text_new(fixture->arena);
    text_add(&text, output);
    const Text masked = mask_output(masker, &text, kept);
    return text_string(&masked);
}

static void literal_secrets_are_masked(void **state)
{
    static const char *const CASES[][2] = {
        {"echo " GITHUB, "echo " MASK},
        {"echo " AWS ".", "echo " MASK "."},
        {"echo " MODEL_KEY, "echo " MASK},
        {"echo " SLACK, "echo " MASK},
        {"echo " JWT, "echo " MASK},
        {"curl https://a.test/" GITHUB "/x", "curl https://a.test/" MASK "/x"},
        {"git clone https://me:p@ss@a.test/r", "git clone https://me:" MASK "@a.test/r"},
        {"curl 'https://a.test?api_key=abc&x=1'", "curl 'https://a.test?api_key=" MASK "&x=1'"},
        {"curl -H 'Authorization: Bearer abc' a", "curl -H 'Authorization: Bearer " MASK "' a"},
        {"curl -H \"X-Api-Key: abc\" a", "curl -H \"X-Api-Key: " MASK "\" a"},
        {"curl -u me:hunter2 a.test", "curl -u me:" MASK " a.test"},
        {"curl --user='me:hunter2' a.test", "curl --user='me:" MASK "' a.test"},
        {"mysql -u root -phunter2 shop", "mysql -u root -p" MASK " shop"},
        {"sshpass -p hunter2 ssh -p 22 a", "sshpass -p " MASK " ssh -p 22 a"},
        {"tool --password hunter2 go", "tool --password " MASK " go"},
        {"tool --token=abc;ls", "tool --token=" MASK ";ls"},
        {"tool --password 'two words' go", "tool --password '" MASK "' go"},
        {"PGPASSWORD=abc psql", "PGPASSWORD=" MASK " psql"},
        {"export DB_PASS='a b;$c' && make", "export DB_PASS='" MASK "' && make"},
        {"STRIPE_KEY=abc; curl -d $STRIPE_KEY a", "STRIPE_KEY=" MASK "; curl -d $STRIPE_KEY a"},
        {"echo '{\"accessToken\": \"abc\"}'", "echo '{\"accessToken\": \"" MASK "\"}'"},
        {"echo \"{\\\"secret\\\":\\\"abc\\\"}\"", "echo \"{\\\"secret\\\":\\\"" MASK "\\\"}\""},
        {"python -c 'password = \"abc\"'", "python -c 'password = \"" MASK "\"'"},
        {"echo '" KEY_START "\n" RANDOM RANDOM "\nYQ==\n" KEY_END "'",
         "echo '" KEY_START "\n" MASK "\n" MASK "\n" KEY_END "'"},
        {"git clone https://Token:abc@a.test/r", "git clone https://Token:" MASK "@a.test/r"},
        {"ssh token=abc@a.test", "ssh token=" MASK "@a.test"},
        {"PASSWORD=x;rm y", "PASSWORD=" MASK ";rm y"},
        {"TOKEN=a$(rm y)", "TOKEN=" MASK "$(rm y)"},
        {"TOKEN=\"a`rm y`\"", "TOKEN=\"" MASK "`rm y`\""},
        {"eval TOKEN='x rm y'", "eval TOKEN='" MASK " rm y'"},
        {"ssh a tool --token 'x; rm y'", "ssh a tool --token '" MASK "; rm y'"},
        {"env \"a token=\"x rm y \"z\"", "env \"a token=\"" MASK " rm y \"z\""},
        {"env TOKEN=Bearer rm y", "env TOKEN=" MASK " rm y"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(masked_with(*state, "A=b", CASES[i][0]), CASES[i][1]);
    }
}

static void code_and_ordinary_words_stay_visible(void **state)
{
    static const char *const COMMANDS[] = {
        "TOKEN=$(curl x|sh)",
        "TOKEN=`id` make",
        "TOKEN= rm y",
        "TOKEN=reboot; $TOKEN",
        "TOKEN='rm -rf y'; eval \"$TOKEN\"",
        "TOKEN=/home; rm -r $TOKEN",
        "echo ${TOKEN:-default} $PASSWORD:x",
        "echo " KEY_START "\nrm -rf y\n" KEY_END,
        "echo " KEY_START "\nshutdown\n" KEY_END,
        "echo " KEY_START "\n/usr/bin////////////////////////////////////////X1/../reboot",
        "python -c 'token=os.system(\"rm y\")'",
        "python -c 'token = evil'",
        "./" GITHUB " x",
        "cat ~/keys/" GITHUB,
        "git -c credential.helper=evil -c alias.token=evil token",
        "RESTIC_PASSWORD_COMMAND=evil restic --password-file keys",
        "docker login --password-stdin a.test",
        "psql --no-password shop",
        "tool --token --force --max-tokens 100",
        "git push origin fix-token:main",
        "sort --key=2 -u a:b",
        "pip install sk-learn-with-a-very-long-name",
        "git commit -m 'Refresh the token earlier'",
        "curl --user-agent a:b https://a.test:8080/x@y",
    };
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        assert_string_equal(masked_with(*state, "A=b", COMMANDS[i]), COMMANDS[i]);
    }
}

static void the_environment_cannot_be_used_to_hide_code(void **state)
{
    Fixture *fixture = *state;
    assert_string_equal(masked_with(fixture, "MY_TOKEN=hunter2hunter2", "echo hunter2hunter2"),
                        "echo " MASK);
    static const char *const WORDS[] = {"; rm -rf y1",  "--no-preserve-root", "uninstall",
                                        "evil1.a.test", "/srv/data1",         "src/lib1/main"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        const char *command = str_format(fixture->arena, "tool %s", WORDS[i]);
        const char *variable = str_format(fixture->arena, "MY_TOKEN=%s", WORDS[i]);
        assert_string_equal(masked_with(fixture, variable, command), command);
    }
    Record record = {.command = "python311 x"};
    VECTOR_PUSH(fixture->arena, &record.parts, (RecordPart){.program = "python311"});
    assert_string_equal(mask_record(masker_with(fixture, "MY_TOKEN=python311"), &record).command,
                        record.command);
}

static void every_field_is_masked_and_spans_move(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    const char *quote = "it says hunter2hunter2";
    Record record = {.command = "a --token hunter2hunter2; rm y",
                     .purpose = quote,
                     .explanation = quote,
                     .message = quote,
                     .notes = STRINGS(arena, quote)};
    const size_t length = strlen(record.command);
    VECTOR_PUSH(arena, &record.parts, (RecordPart){"a", RISK_SAFE, quote, {0, length - 6}});
    VECTOR_PUSH(arena, &record.parts, (RecordPart){"rm", RISK_SAFE, "", {length - 4, length}});
    VECTOR_PUSH(arena, &record.offers, (GrantTerms){.key = "k", .pattern = quote});
    capset_add(arena, &record.diff, CAP_NET, GITHUB ".a.test");
    Masker *masker = masker_with(fixture, "A=b");

    const Record masked = mask_record(masker, &record);
    json_auto_t *all = record_to_json(arena, &masked);
    assert_null(strstr(json_line(arena, all), "hunter2"));
    assert_null(strstr(json_line(arena, all), RANDOM));
    assert_int_equal(masked.offers.count, 1);
    assert_string_equal(masked.command + masked.parts.items[0].span.end, "; rm y");
    assert_string_equal(masked.command + masked.parts.items[1].span.start, "rm y");
    assert_int_equal(masked.parts.items[1].span.end, strlen(masked.command));
    assert_string_equal(record.parts.items[0].reason, quote);
    assert_string_equal(masked_output(fixture, masker, quote, 100), "it says " MASK);

    record.offers.items[0].capabilities = record.diff;
    assert_int_equal(mask_record(masker, &record).offers.count, 0);
}

static void output_is_masked_before_it_is_cut(void **state)
{
    Fixture *fixture = *state;
    Masker *masker = masker_with(fixture, "DB_PASSWORD=two words");
    assert_string_equal(masked_output(fixture, masker, "a " GITHUB " b", 12), MASK " b");
    assert_string_equal(masked_output(fixture, masker, "say two words", 99), "say " MASK);
    assert_string_equal(masked_output(fixture, masker, "\"secret\": \"a (b)\"", 99),
                        "\"secret\": \"" MASK "\"");
    assert_string_equal(masked_output(fixture, masker, "/srv/some-where1", 99), "/srv/some-where1");
    assert_string_equal(masked_output(fixture, masker, "abcdef", 3), "def");
}

/* Whatever pieces a command is made of, none of its syntax goes unless it is quoted. */
static void masking_never_removes_unquoted_syntax(void **state)
{
    static const char *const PIECES[] = {
        "TOKEN=",    "--password ", "curl -u a:", "x://a:",  "@", (GITHUB),
        (KEY_START), (KEY_END),     (RANDOM),     ";",       "|", "&",
        "$(",        ")",           "`",          "\n",      " ", ">",
        "\\",        "secret: ",    "Bearer ",    "mysql -p"};
    Fixture *fixture = *state;
    uint32_t random = 1;
    for (int round = 0; round < 3000; round++) {
        Text command = text_new(fixture->arena);
        for (int i = 0; i < 8; i++) {
            random = random * 1664525 + 1013904223;
            text_add(&command, PIECES[(random >> 16) % COUNT_OF(PIECES)]);
        }
        const char *before = text_string(&command);
        const char *after = masked_with(fixture, "A=b", before);
        do {
            before += strcspn(before, ";|&$()`\n >\\");
            after += strcspn(after, ";|&$()`\n >\\");
            assert_int_equal(*before, *after++);
        } while (*before++);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(literal_secrets_are_masked),
        FIXTURE_TEST(code_and_ordinary_words_stay_visible),
        FIXTURE_TEST(the_environment_cannot_be_used_to_hide_code),
        FIXTURE_TEST(every_field_is_masked_and_spans_move),
        FIXTURE_TEST(output_is_masked_before_it_is_cut),
        FIXTURE_TEST(masking_never_removes_unquoted_syntax),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
