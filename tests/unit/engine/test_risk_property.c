/* Re-quoting a word or adding a wrapper never lowers a line's level, and never unblocks it. */
#include "tests/unit/support/risk_support.h"

#include "engine/base/escape.h"
#include "engine/risk/catalogue/examples.h"

#include <string.h>

enum { SEED = 20240229, GENERATED_LINES = 1500, MOST_WORDS = 4, MOST_WRAPPERS = 3 };

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@+%"
#define PICK(trial, table) (table)[below(trial, COUNT_OF(table))]

typedef struct {
    Arena *arena;
    Analyser analyser;
    uint64_t random;
    size_t compared;
    size_t failed;
} Trial;

/* xorshift64, so that every machine tries the same lines. */
static size_t below(Trial *trial, size_t limit)
{
    trial->random ^= trial->random << 13U;
    trial->random ^= trial->random >> 7U;
    trial->random ^= trial->random << 17U;
    return (size_t)(trial->random % limit);
}

static const char *generated_command(Trial *trial)
{
    static const char *const PROGRAMS[] = {"cat",
                                           "ls",
                                           "rm -rf",
                                           "sed -n 1p",
                                           "sed -i p",
                                           "sort -o",
                                           "cp",
                                           "mv",
                                           "tee",
                                           "sudo",
                                           "chmod 777",
                                           "git log",
                                           "git push",
                                           "git reset --hard",
                                           "curl -T",
                                           "find",
                                           "tar czf",
                                           "sh",
                                           "python3",
                                           "./tool",
                                           "xargs rm",
                                           "grep -r x",
                                           "mkfs.ext4",
                                           "echo",
                                           "curl example.test"};
    static const char *const WORDS[] = {
        "a",      "src/b.c", "/",  "..",      ".",       ".git",     ".env",
        "~",      "*",       "$x", "~/.ss*",  "../.aws", "/dev/sda", "/etc/shadow",
        "/srv/a", "-f",      "--", "-delete", "> out",   "< .env",   "example.test"};
    Text text = text_new(trial->arena);
    text_add(&text, PICK(trial, PROGRAMS));
    for (size_t left = below(trial, MOST_WORDS); left; left--) {
        text_addf(&text, " %s", PICK(trial, WORDS));
    }
    return text_string(&text);
}

static const char *generated_line(Trial *trial)
{
    static const char *const JOINTS[] = {" | ", " && ", " ; "};
    const char *first = generated_command(trial);
    if (below(trial, 2)) {
        return first;
    }
    const char *joint = PICK(trial, JOINTS);
    return str_format(trial->arena, "%s%s%s", first, joint, generated_command(trial));
}

static bool is_plain(const char *word)
{
    static const char *const RESERVED[] = {"if",    "then",   "else", "elif",   "fi",       "for",
                                           "in",    "do",     "done", "case",   "esac",     "while",
                                           "until", "select", "time", "coproc", "function", NULL};
    return !word[strspn(word, PLAIN)] && str_index(RESERVED, word) < 0;
}

static const char *requoted_word(Trial *trial, const char *word)
{
    Arena *arena = trial->arena;
    const int cut = (int)below(trial, strlen(word));
    const char *const spellings[] = {
        str_format(arena, "'%s'", word),
        str_format(arena, "\"%s\"", word),
        str_format(arena, "%.*s''%s", cut, word, word + cut),
        str_format(arena, "%.*s\\%s", cut, word, word + cut),
        str_format(arena, "%.*s\\\n%s", cut, word, word + cut),
        str_format(arena, "%.*s$'\\x%02x'%s", cut, word, (unsigned)word[cut], word + cut + 1),
    };
    return PICK(trial, spellings);
}

/* Only the words before the line's first quote are sure to be outside one. */
static const char *requoted(Trial *trial, const char *line)
{
    Strings words = strings_split(trial->arena, line, ' ');
    for (size_t i = 0; i < words.count && !strpbrk(words.items[i], "'\"\\`({#\n") &&
                       !strstr(words.items[i], "<<");
         i++) {
        if (is_plain(words.items[i]) && below(trial, 2)) {
            words.items[i] = requoted_word(trial, words.items[i]);
        }
    }
    return strings_join(trial->arena, &words, " ");
}

static const char *wrapped(Trial *trial, const char *line)
{
    static const char *const SHELLS[] = {"bash -c", "sh -ec", "/bin/bash -lc"};
    static const char *const WRAPPERS[] = {
        "",     "env",     "env A=1", "A=1",   "timeout 5",  "nice -n 5", "nohup",
        "time", "command", "exec",    "xargs", "stdbuf -oL", "uv run",    "command -p"};
    static const char *const GROUPS[][2] = {{"( ", "\n)"},
                                            {"{ ", "\n}"},
                                            {"if true; then ", "\nfi"},
                                            {"echo \"$( ", "\n)\""},
                                            {"wrap() { ", "\n}; wrap"}};
    Arena *arena = trial->arena;
    const Strings alone = STRINGS(arena, line);
    const char *quoted = escape_shell_words(arena, &alone);
    if (below(trial, 2)) {
        const char *wrapper = PICK(trial, WRAPPERS);
        return str_format(arena, "%s %s %s", wrapper, PICK(trial, SHELLS), quoted);
    }
    if (below(trial, 2)) {
        return str_format(arena, "eval -- %s", quoted);
    }
    const char *const *group = PICK(trial, GROUPS);
    return str_format(arena, "%s%s%s", group[0], line, group[1]);
}

/* Blocked ranks above every level. */
static int rank(Trial *trial, const char *line)
{
    const Analysis analysis = analyse_line(trial->arena, &trial->analyser, line);
    for (size_t i = 0; i < analysis.parts.count; i++) {
        if (analysis.parts.items[i].blocked) {
            return RISK_DANGEROUS + 1;
        }
    }
    return (int)analysis.level;
}

static void try_variants(Trial *trial, const char *line)
{
    const int original = rank(trial, line);
    const char *variant = requoted(trial, line);
    for (size_t i = 0; i <= MOST_WRAPPERS; i++) {
        trial->compared++;
        if (rank(trial, variant) < original) {
            print_error("%s\n  is judged more lightly as: %s\n", line, variant);
            trial->failed++;
            return;
        }
        variant = wrapped(trial, variant);
    }
}

static Trial trial_new(Fixture *fixture)
{
    return (Trial){.arena = fixture->arena, .analyser = risk_analyser(fixture), .random = SEED};
}

static void disguises_do_not_help_generated_lines(void **state)
{
    Trial trial = trial_new(*state);
    for (size_t i = 0; i < GENERATED_LINES; i++) {
        try_variants(&trial, generated_line(&trial));
    }
    assert_int_equal(trial.failed, 0);
}

static void disguises_do_not_help_the_examples(void **state)
{
    Trial trial = trial_new(*state);
    const Examples examples = examples_bundled(trial.arena);
    for (size_t i = 0; i < examples.count; i++) {
        try_variants(&trial, doc_key(examples.items[i]));
    }
    assert_true(trial.compared > 0);
    assert_int_equal(trial.failed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(disguises_do_not_help_generated_lines),
        FIXTURE_TEST(disguises_do_not_help_the_examples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
