/* Which texts parse, what a syntax error says, and the limits on size. */
#include "engine/shell/shell.h"
#include "tests/unit/support/support.h"

static ShellScript read_text(void **state, const char *text)
{
    Arena *arena = ((Fixture *)*state)->arena;
    return shell_read(arena, text, &(ShellContext){.directories = STRINGS(arena, "/w")});
}

static void expect_status(void **state, const char *text, ShellStatus status)
{
    const ShellScript script = read_text(state, text);
    if (script.status != status) {
        fail_msg("%.80s: %s", text, script.problem ? script.problem : "parsed");
    }
}

static void accepts_the_grammar(void **state)
{
    static const char *const TEXTS[] = {
        "",
        "# only a comment",
        "a; b & c\nd",
        "a &&\n\n b || ! c |& d",
        "time -p a | b",
        "!",
        "(a; b) > f",
        "{ a; { b; } }",
        "if a; then b; elif c; then d; else e; fi",
        "if (a) then b; fi",
        "for x; do a; done",
        "for x in; do a; done",
        "for x in a\n{ b; }",
        "for ((;;)) do a; done",
        "select x in a b; do c; done",
        "until a; do b; done < f",
        "case x in esac",
        "case x in (a|b) c;; d) ;& *) e;;& f) g\nesac",
        "f() { a; }",
        "function f { a; }",
        "function f() (a)",
        "function f (a)",
        "f()\n[[ a ]]",
        "coproc a b",
        "coproc name { a; }",
        "[[ a == @(b|c) && ! ( -f d || e < f ) ]]",
        "[[ a =~ ^(b c|d)$ ]]",
        "((a = (1 + 2) * 3))",
        "((a); (b))",
        "echo $((a); (b))",
        "echo $[1 + 2]",
        "a=(1 [2]=3\n# note\n4) b+=(5) c[1 + 2]=6",
        "declare -a a=(1 2)",
        "echo $'a\\'b' $\"c\"",
        "echo ${a:-${b/\\}/'}'}} ${#a[@]} ${!a*} ${#} ${$}",
        "echo $(case a in b) c;; esac)",
        "echo \"$(echo \")\")\"",
        "echo $(a # )\n)",
        "echo `a \\`b\\``",
        "echo `if`",
        "a <(b) >(c) d<(e)",
        "a 2>&1 <&- &>f &>>f >|f <>f {fd}>f <<<b",
        "cat <<A <<-'B'\na\nA\n\tB",
        "cat <<A\nnever closed",
        "cat <<A\n$(\nA",
        "echo $(cat <<A\nb\nA)",
        "i\\\nf a; then b; fi",
        "echo if then } ]] a#b",
        "echo \\",
        "a=1 if",
        "cat <<A\n$(f() g)\nA",
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        expect_status(state, TEXTS[i], SHELL_OK);
    }
}

static void refuses_what_bash_refuses(void **state)
{
    static const char *const TEXTS[] = {
        ";",
        "a;;",
        "a & ;",
        "a &&",
        "| a",
        "a | ! b",
        "()",
        "{ }",
        "{ a }",
        "(a) b",
        "a (b)",
        "fi",
        "in",
        "if a; then fi",
        "while a; done",
        "for x in a do b; done",
        "for ((a)); do b; done",
        "case a in b c) ;; esac",
        "f() a",
        "echo 'a",
        "echo \"a",
        "echo `a",
        "echo $(a",
        "echo ${a",
        "echo $((1",
        "echo $'a\\'",
        "echo $(if)",
        "a >",
        "a > 2>b",
        "echo a=(1)",
        "a=(1; 2)",
        "ls !(a)",
        "[[ a b ]]",
        "[[ -f ]]",
        "[[ a",
        "{ (a) >f }",
        "coproc do",
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        expect_status(state, TEXTS[i], SHELL_SYNTAX_ERROR);
    }
}

static void says_where_an_error_is(void **state)
{
    assert_string_equal(read_text(state, "a\né )").problem, "line 2, column 3: unexpected `)`");
    assert_string_equal(read_text(state, "a 'b").problem,
                        "line 1, column 3: a single quote is never closed");
    assert_string_equal(read_text(state, "if a; then b").problem,
                        "line 1, column 13: `fi` is missing");
}

static void keeps_the_lines_before_an_error(void **state)
{
    const ShellScript script = read_text(state, "first\nsecond; )");
    assert_int_equal(script.commands.count, 1);
    assert_string_equal(script.commands.items[0].words.items[0].text, "first");
}

static const char *nest(void **state, const char *opener, const char *middle, const char *closer,
                        size_t count)
{
    Text text = text_new(((Fixture *)*state)->arena);
    for (size_t i = 0; i < count; i++) {
        text_add(&text, opener);
    }
    text_add(&text, middle);
    for (size_t i = 0; i < count; i++) {
        text_add(&text, closer);
    }
    return text_string(&text);
}

static void limits_length_and_depth(void **state)
{
    static const char *const PAIRS[][2] = {
        {"( ", " )"},  {"{ ", "; }"},     {"a $(", ")"},           {"${a:-", "}"},  {"a <(", ")"},
        {"$((", "))"}, {"f() { ", "; }"}, {"if a; then ", "; fi"}, {"\"$(", ")\""},
    };
    expect_status(state, nest(state, "a", "", "", SHELL_MAX_BYTES), SHELL_OK);
    expect_status(state, nest(state, "a", "a", "", SHELL_MAX_BYTES), SHELL_TOO_LARGE);
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++) {
        const char *opener = PAIRS[i][0];
        const char *closer = PAIRS[i][1];
        expect_status(state, nest(state, opener, "a", closer, SHELL_MAX_DEPTH), SHELL_OK);
        expect_status(state, nest(state, opener, "a", closer, SHELL_MAX_DEPTH + 1),
                      SHELL_TOO_LARGE);
        expect_status(state, nest(state, opener, "", "", 50000), SHELL_TOO_LARGE);
    }
    expect_status(state, nest(state, "a $((", "a", ") )", 40), SHELL_TOO_LARGE);
    const ShellContext deep = {.depth = SHELL_MAX_DEPTH};
    assert_int_equal(shell_read(((Fixture *)*state)->arena, "(a)", &deep).status, SHELL_TOO_LARGE);
}

static void long_chains_do_not_nest(void **state)
{
    static const char *const LINKS[] = {"a && ", "a | ", "a; ", "a\n", "cd a || ", "x=1; "};
    enum { LENGTH = 20000 };
    for (size_t i = 0; i < COUNT_OF(LINKS); i++) {
        const ShellScript script = read_text(state, nest(state, LINKS[i], "a", "", LENGTH));
        assert_int_equal(script.commands.count, LENGTH + 1);
    }
}

static void growth_ends_in_a_computed_word(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const char *const texts[] = {
        str_format(arena, "x=ab; %s", nest(state, "x=$x$x; ", "a $x", "", 200)),
        str_format(arena, "x=(a b); %s",
                   nest(state, "x=(${x[@]} ${x[@]}); ", "a ${x[@]}", "", 200)),
        str_format(arena, "a %s", nest(state, "{a,b}", "", "", 60)),
        "a {1..99999999999}",
        nest(state, "x=\"$x-$x\"; ", "a $x", "", 200),
        nest(state, "for x in a b c; do ", "a $x", "; done", 60),
        nest(state, "while a; do x=1; ", "read x; a $x", "; done", 60),
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const ShellScript script = read_text(state, texts[i]);
        assert_in_range(script.commands.count, 1, 10000);
        const ShellWords *words = &script.commands.items[script.commands.count - 1].words;
        assert_int_equal(words->items[1].kind, WORD_COMPUTED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(accepts_the_grammar),
        FIXTURE_TEST(refuses_what_bash_refuses),
        FIXTURE_TEST(says_where_an_error_is),
        FIXTURE_TEST(keeps_the_lines_before_an_error),
        FIXTURE_TEST(limits_length_and_depth),
        FIXTURE_TEST(long_chains_do_not_nest),
        FIXTURE_TEST(growth_ends_in_a_computed_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
