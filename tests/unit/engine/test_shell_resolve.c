/* What the resolver knows about each command. Most rows look at the commands named `x`. */
#include "engine/shell/shell.h"
#include "tests/unit/support/support.h"

typedef struct {
    const char *text;
    const char *expected;
} Row;

typedef void (*Describe)(Text *description, const ShellScript *script, const ShellCommand *command);

static ShellScript read_text(void **state, const char *text)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const ShellContext context = {
        .directories = STRINGS(arena, "/w"),
        .home = "/h",
        .environment = STRINGS(arena, "HOME=/h", "LANG=C"),
    };
    return shell_read(arena, text, &context);
}

static const char *name_of(const ShellCommand *command)
{
    return command->words.count ? command->words.items[0].text : "";
}

/* [literal], <glob>, {computed}, {computed that may split}+ and (pipe). */
static void add_word(Text *description, const ShellWord *word)
{
    text_addf(description, "%c%s%c%s", "[<{("[word->kind],
              word -> kind == WORD_LITERAL ? word -> text : word -> pattern, "]>})"[word->kind],
              word -> kind == WORD_COMPUTED && word -> may_split ? "+" : "");
}

static void check_rows(void **state, const Row *rows, size_t count, Describe describe)
{
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const ShellScript script = read_text(state, rows[i].text);
        Text description = text_new(((Fixture *)*state)->arena);
        for (size_t at = 0; at < script.commands.count; at++) {
            if (str_equal(name_of(&script.commands.items[at]), "x")) {
                text_add(&description, description.length ? "; " : "");
                describe(&description, &script, &script.commands.items[at]);
            }
        }
        if (script.status != SHELL_OK || !str_equal(text_string(&description), rows[i].expected)) {
            print_error("%s\n  gave %s\n", rows[i].text, text_string(&description));
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void describe_words(Text *description, const ShellScript *script,
                           const ShellCommand *command)
{
    (void)script; /* only sources need it */
    for (size_t i = 1; i < command->words.count; i++) {
        add_word(description, &command->words.items[i]);
    }
    for (size_t i = 0; i < command->redirects.count; i++) {
        const ShellRedirect *redirect = &command->redirects.items[i];
        text_addf(description, " %d%c", redirect->descriptor, "rwdt"[redirect->kind]);
        add_word(description, &redirect->target);
    }
    for (size_t i = 0; i < command->assignments.count; i++) {
        text_addf(description, " %s=", command->assignments.items[i].name);
        add_word(description, &command->assignments.items[i].value);
    }
}

static void expands_words(void **state)
{
    static const Row ROWS[] = {
        {"x a\\ b 'c d'\"e\" '' f\\\ng # h", "[a b][c de][][fg]"},
        {"x $'\\x41\\101\\t\\0z' $\"b\" \"\\a\\$\"", "[AA\t][b][\\a$]"},
        {"x ~ ~/a '~' a~ v=~/b ~other/c", "[/h][/h/a][~][a~][v=/h/b]{*/c}"},
        {"x a{b,c{d,e}} {08..10} {c..a..2} {} {a} '{a,b}'",
         "[ab][acd][ace][08][09][10][c][a][{}][{a}][{a,b}]"},
        {"v=~:~/a; x $v ~:'b'", "[/h:/h/a]{*:b}"},
        {"x *.c '*'.c '*'? [ab] [", "<*.c>[*.c]<\\*?><[ab]>[[]"},
        {"v='a  *b'; x $v \"$v\"", "[a]<*b>[a  *b]"},
        {"v=; x $v \"$v\" ${v:-d} \"${v:+e}\"", "[][d][]"},
        {"v=a/b.c.d; x ${v#*/} ${v%.*} ${v%%.*} ${v/a/b}", "[b.c.d][a/b.c][a/b]{*}+"},
        {"x $u \"a/$u.c\" [\"$u\"a] \"$@\"", "{*}+{a/*.c}{*}+{*}+"},
        {"x $? $((1 + 2)) ${#u} $RANDOM", "{[0-9]*}{[-0-9]*}{[0-9]*}{[0-9]*}"},
        {"x $LANG $PWD $(pwd) `echo a b` $(mktemp -d)", "[C][/w][/w][a][b]{/tmp/tmp.*}"},
        {"x \"$(cat <<'E'\n$a )\nE\n)\"", "[$a )]"},
        {"echo() { y; }; x \"$(echo a)\"", "{*}"},
        {"a=(b 'c d'); x \"${a[@]}\" \"$a\"", "[b][c d]{*}"},
        {"set -- a 'b c'; shift; x \"$1\" \"$@\"", "[b c][b c]"},
        {"v=a; x $v{b,c}", "{*}+"},
        {"shopt -s nocaseglob; x a/B* [", "{a/*}+[[]"},
        {"v=$(seq 3); x $v", "{*}+"},
        {"x <(y) <a 2>>b 2>&1 >&c", "(/dev/fd/*) 0r[a] 2w[b] 2d[1] 1w[c]"},
        {"v=1; x <<-E <<<~\n\ta $v \\$v\n\tE", " 0t[a 1 $v\n] 0t[/h]"},
    };
    check_rows(state, ROWS, COUNT_OF(ROWS), describe_words);
}

static void finds_nested_commands(void **state)
{
    static const Row ROWS[] = {
        {"y \"${u:-$(x 1)}\" $(($(x 2))) ${u[`x 3`]} >(x 4)", "[1]; [2]; [3]; [4]"},
        {"y <<E <<'F'\n$(x 1)\nE\n$(x 2)\nF", "[1]"},
        {"y <<E\nE\\\n\nx 1\nE", "[1]"},
        {"[[ $(x 1) == @(a|$(x 2)) ]]; case $(x 3) in $(x 4)) x 5;; esac",
         "[1]; [2]; [3]; [4]; [5]"},
        {"((x 1); (x 2)); a=($(x 3)); exit; x 4", "[1]; [2]; [3]; [4]"},
        {"coproc x 1; time ! x 2; y '$(x 3)' # $(x 4)", "[1]; [2]"},
    };
    check_rows(state, ROWS, COUNT_OF(ROWS), describe_words);
}

static void follows_variables(void **state)
{
    static const Row ROWS[] = {
        {"v=a; v+=b; v=c y; x \"$v\"", "[ab]"},
        {"v=a; v=b x \"$v\"", "[a] v=[b]"},
        {"v=a; (v=b); v=c | y; v=d & x \"$v\"", "[a]"},
        {"v=a; y && v=b; x \"$v\"", "{*}"},
        {"if y; then v=a; else v=a; fi; x \"$v\"", "[a]"},
        {"v=a; case $u in b) v=b;& c) x \"$v\";; esac", "{*}"},
        {"v=a; while y; do x \"$v\"; v=b; done", "{*}"},
        {"v=a; while y; do v=b; y && break; v=a; done; x \"$v\"", "{*}"},
        {"v=a; read -r v; x \"$v\"", "{*}"},
        {"v=a; command printf -v v b; x \"$v\"", "{*}"},
        {"v=a; getopts b v; x \"$v\"", "{*}"},
        {"v=a; mapfile -t v; x \"$v\"", "{*}"},
        {"v=a; unset v; x \"$v\"", "{*}"},
        {"v=; y ${v:=b}; x \"$v\"", "{*}"},
        {"v=1; ((v--)); x \"$v\"", "{[-0-9]*}"},
        {"v=a; declare -n r=v; r=b; x \"$v\"", "{*}"},
        {"declare -u v; v=a; x \"$v\"", "{*}"},
        {"v=a; source f; x \"$v\" ~", "{*}{*}"},
        {"v=a; $u; x \"$v\"", "{*}"},
        {"v=a:b; IFS=: read u; x $v; IFS=:; x $v", "[a:b]; {*}+"},
        {"v=a\ny $((1 / 0)); v=b\nx \"$v\"", "{*}"},
        {"v=a; { v=b; } > f; x \"$v\"", "{*}"},
        {"for v in a b; do x $v; done", "[a]; [b]"},
        {"for v in s/*.c; do x \"$v\" \"$v.o\" $v; done", "<s/*.c>{s/*.c.o}{s/*.c*}+"},
        {"for v in $(seq 3) {1..5000}; do x $v; done", "{[0-9]*}; {[0-9]*}"},
        {"f() { x \"$1\"; v=b; }; v=a; f c; x \"$v\"", "[c]; [b]"},
        {"v=a; f() { local v=b; }; f; x \"$v\"", "{*}"},
        {"v=a; f() { x \"$v\"; }", "{*}"},
        {"f() { x \"$1\"; }; f a; export -f f", "[a]; {*}"},
        {"export a=1; b=2; PATH=/p; LANG=D; c=3 x", " c=[3] a=[1] PATH=[/p] LANG=[D]"},
        {"set -a; v=1; x", " v=[1]"},
        {"y && export v=1; x", " v={*}"},
    };
    check_rows(state, ROWS, COUNT_OF(ROWS), describe_words);
}

static void describe_directories(Text *description, const ShellScript *script,
                                 const ShellCommand *command)
{
    (void)script; /* only sources need it */
    text_add(description, strings_join(description->arena, &command->directories, " "));
    text_add(description, command->directory_unknown ? " ?" : "");
}

static void follows_directories(void **state)
{
    static const Row ROWS[] = {
        {"cd a && x", "/w/a"},
        {"cd a; x", "/w/a /w"},
        {"cd a || true; x", "/w/a /w"},
        {"cd a || exit 1; x", "/w/a"},
        {"cd a || exit > f; x", "/w/a /w"},
        {"cd a || (exit); x", "/w/a /w"},
        {"cd a || x", "/w"},
        {"if ! cd ../a; then exit; fi; x", "/a"},
        {"(cd a); cd b | y; x", "/w"},
        {"cd && x && cd - && x", "/h; /w"},
        {"pushd /a && x && popd && x", "/a; /w"},
        {"cd \"$u\" && x && cd /a && x", "/w ?; /a"},
        {"CDPATH=/c; cd a && x", "/w/a ?"},
        {"while y; do x; cd ..; done", "/w /"},
        {"while y; do x; cd a; done", "/w /w/a ?"},
        {"f() { cd /a || exit; }; f; x", "/a"},
        {"cd() { y; }; cd a && x", "/w"},
        {"eval y; x", "/w ?"},
    };
    check_rows(state, ROWS, COUNT_OF(ROWS), describe_directories);
}

static void describe_sources(Text *description, const ShellScript *script,
                             const ShellCommand *command)
{
    for (size_t i = 0; i < command->input_from.count; i++) {
        text_addf(description, "|%s",
                  name_of(&script->commands.items[command->input_from.items[i]]));
    }
    for (size_t i = 0; i < command->words_from.count; i++) {
        text_addf(description, "$%s",
                  name_of(&script->commands.items[command->words_from.items[i]]));
    }
}

static void follows_output(void **state)
{
    static const Row ROWS[] = {
        {"a | b | x", "|b"},
        {"{ a; b; } | (c; x)", "|a|b"},
        {"a | x < f", ""},
        {"x < <(a)", "|a"},
        {"x <<< \"$(a)\"", "|a"},
        {"while y; do x; done < <(a)", "|a"},
        {"a > >(x)", "|a"},
        {"f() { x; }; a | f", "|a"},
        {"v=$(a | b); x \"c$v\" <(d)", "$b$d"},
        {"a | while read v; do x $v; done", "|a$a"},
    };
    check_rows(state, ROWS, COUNT_OF(ROWS), describe_sources);
}

static void notices_code_in_data(void **state)
{
    static const char *const OPAQUE[] = {
        "x ${u@P}",
        "x ${!u}",
        "x $((u))",
        "x $(($(y)))",
        "v='a[$(y)]'; ((v))",
        "x ${a[u]}",
        "x ${v:u}",
        "[[ $u -eq 1 ]]",
        "[[ -v $u ]]",
        "test -v 'a[$(y)]'",
        "[ $u ]",
        "let \"$u\"",
        "read \"$u\"",
        "printf -v 'a[$(y)]' b",
        "declare -i v; v=$u",
        "declare -a v=$u",
        "RANDOM=$u",
        "export $(y)",
        "x `if`",
        "x <<E\n$(\nE",
        "x \"${u:-'$(y)'}\"",
        "x {$,}{u@P}",
        "x >&$u",
        "PS4=$u",
        "shopt -s expand_aliases",
        "set -k",
        "trap y DEBUG",
        "hash -p /a b",
        "alias x=y\nx",
        "v=$u; ((w = 08, v = 1)); ((v))",
    };
    static const char *const CLEAR[] = {
        "i=0; while y; do i=$((i + 1)); done",
        "for ((i = 0; i < 3; i++)); do x ${a[i]}; done",
        "n=$(y | wc -l); [[ $n -gt 0 ]]",
        "[ $? -eq 0 ]",
        "[ \"$u\" = \"$w\" ]",
        "[ -f \"$u\" ]",
        "declare -A m; m[$u]=1",
        "x ${!a[@]} ${u:1:2} ${u@Q}",
        "set -euo pipefail",
        "trap y EXIT",
        "export v=$u",
        "printf '%s\\n' \"$u\"",
    };
    for (size_t i = 0; i < COUNT_OF(OPAQUE); i++) {
        if (!read_text(state, OPAQUE[i]).opaque) {
            fail_msg("not opaque: %s", OPAQUE[i]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(CLEAR); i++) {
        if (read_text(state, CLEAR[i]).opaque) {
            fail_msg("opaque: %s", CLEAR[i]);
        }
    }
}

static void describes_the_line(void **state)
{
    const ShellScript bomb = read_text(state, "f() { f | f & }; f");
    assert_true(bomb.commands.items[0].calls_function && !bomb.commands.items[0].forks);
    assert_true(bomb.commands.items[1].calls_function && bomb.commands.items[1].forks);
    assert_string_equal(bomb.commands.items[1].function, "f");
    assert_false(read_text(state, "y && f() { y; }; f").commands.items[1].calls_function);

    const ShellScript script = read_text(state, "v=1;  x $v \"a$u\" $u");
    const ShellCommand *command = &script.commands.items[1];
    assert_int_equal(script.variables.count, 1);
    assert_string_equal(script.variables.items[0], "u");
    assert_string_equal(command->words.items[2].text, "a$u");
    assert_int_equal(command->words.items[2].known_length, 1);
    assert_int_equal(command->span.start, 6);
    assert_int_equal(command->span.end, 19);
    assert_false(script.plain);
    assert_true(read_text(state, "a $u | b && c").plain);
    assert_true(read_text(state, ". f; x").commands.items[1].variables_unknown);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(expands_words),      FIXTURE_TEST(finds_nested_commands),
        FIXTURE_TEST(follows_variables),  FIXTURE_TEST(follows_directories),
        FIXTURE_TEST(follows_output),     FIXTURE_TEST(notices_code_in_data),
        FIXTURE_TEST(describes_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
