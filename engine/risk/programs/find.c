/* find's expression, and the commands that find and xargs build from file names. */
#include "engine/risk/call.h"

#include <fnmatch.h>
#include <string.h>

static const char *const RUNNING[] = {"-exec", "-execdir", "-ok", "-okdir", NULL};
static const char *const WRITING[] = {"-fprint", "-fprint0", "-fls", "-fprintf", NULL};
static const char *const READING[] = {"-newer",    "-anewer",      "-cnewer",
                                      "-samefile", "-files0-from", NULL};
static const char *const TESTS_WITH_VALUE[] = {
    "-name",   "-iname", "-path",   "-ipath", "-wholename", "-iwholename", "-regex",
    "-iregex", "-lname", "-ilname", "-size",  "-perm",      "-user",       "-group",
    "-uid",    "-gid",   "-mtime",  "-atime", "-ctime",     "-mmin",       "-amin",
    "-cmin",   "-links", "-inum",   "-used",  "-fstype",    "-context",    NULL};
static const char *const TESTS[] = {"-empty",    "-nouser",     "-nogroup", "-readable",
                                    "-writable", "-executable", "-false",   NULL};
static const char *const OTHERS_WITH_VALUE[] = {"-type",   "-xtype",     "-maxdepth", "-mindepth",
                                                "-printf", "-regextype", NULL};
static const char *const OTHERS[] = {"-print",  "-print0", "-ls",     "-prune",
                                     "-quit",   "-true",   "-depth",  "-d",
                                     "-xdev",   "-mount",  "-follow", "-daystart",
                                     "-noleaf", "-nowarn", "-warn",   "-ignore_readdir_race",
                                     "-not",    "-and",    "-or",     "-a",
                                     "-o",      "!",       "(",       ")",
                                     ",",       NULL};
static const char *const LEADING[] = {"-H", "-L",  "-P",  "-E",  "-X", "-x",
                                      "-s", "-O1", "-O2", "-O3", "--", NULL};

enum { MOST_STARTS_EXPANDED = 16 };

typedef struct {
    Call *call;
    ShellWords starts;
    bool filters; /* some test narrows what it acts on */
    bool deletes;
    const ShellWord *dot_name; /* a -name such as .env, which holds for the next action */
    bool negates;              /* so a -name may say what it does not act on */
} Search;

static bool could_be_any(const ShellWord *word, const char *const *names)
{
    for (; *names; names++) {
        if (fnmatch(word->pattern, *names, 0) == 0) {
            return true;
        }
    }
    return false;
}

static bool could_be_action(const ShellWord *word)
{
    if (word->kind == WORD_LITERAL || word->kind == WORD_PIPE) {
        return false;
    }
    return (word->kind == WORD_COMPUTED && word->may_split) || could_be_any(word, RUNNING) ||
           could_be_any(word, WRITING) || fnmatch(word->pattern, "-delete", 0) == 0;
}

static void doubt(Call *call, const ShellWord *word)
{
    call_runs_code(call, RISK_CAUTION,
                   str_format(call->job->arena,
                              "is given %.60s, which could be an action that writes", word->text));
}

/* Some file below a starting point. */
static ShellWord found_below(Arena *arena, const ShellWord *start)
{
    if (start->kind != WORD_LITERAL) {
        ShellWord found = word_computed(arena, "", "{}");
        found.pattern = str_format(arena, "%s/**", start->pattern);
        return found;
    }
    return word_computed(arena, path_join(arena, start->text, ""), "{}");
}

static ShellWord with_placeholder(Arena *arena, const ShellWord *word, const char *placeholder)
{
    const char *found = strstr(word->text, placeholder);
    if (!found) {
        return *word;
    }
    const size_t before = word->kind == WORD_LITERAL ? (size_t)(found - word->text) : 0;
    ShellWord replaced = word_computed(arena, str_copy_n(arena, word->text, before), word->text);
    replaced.may_split = word->may_split;
    return replaced;
}

/* What {} stands for: some file below each start, and any of them that is known to matter. */
static void add_found(const Search *search, bool removes, ShellWords *command)
{
    Arena *arena = search->call->job->arena;
    for (size_t i = 0; i < search->starts.count; i++) {
        const ShellWord *start = &search->starts.items[i];
        VECTOR_PUSH(arena, command, found_below(arena, start));
        if (removes && !search->filters) {
            VECTOR_PUSH(arena, command, *start);
        } else if (search->dot_name && start->kind == WORD_LITERAL) {
            ShellWord named = word_computed(arena, path_join(arena, start->text, ""), "{}");
            named.kind = WORD_GLOB;
            named.text = path_join(arena, start->text, search->dot_name->text);
            named.pattern = path_join(arena, start->pattern, search->dot_name->text);
            VECTOR_PUSH(arena, command,
                        path_has_glob(named.text) ? named : shell_literal(arena, named.text));
        }
    }
}

static void note_name(Search *search, const char *primary, const ShellWord *value)
{
    static const char *const ALTERNATIVES[] = {"-o", "-or", ",", "-prune", NULL};
    search->negates |= str_equal(primary, "!") || str_equal(primary, "-not");
    if (str_index(ALTERNATIVES, primary) >= 0) {
        search->dot_name = NULL;
    } else if ((str_equal(primary, "-name") || str_equal(primary, "-iname")) && value &&
               !search->negates && value->kind == WORD_LITERAL && value->text[0] == '.') {
        search->dot_name = value;
    }
}

/* Returns how many words the command and its terminator take. */
static size_t read_command(Search *search, Words words)
{
    Arena *arena = search->call->job->arena;
    ShellWords command = {0};
    size_t i = 0;
    for (; i < words.count; i++) {
        const ShellWord *word = &words.items[i];
        if (word_is(word, ";") || (word_is(word, "+") && i && word_is(word - 1, "{}"))) {
            break;
        }
        if (word->kind == WORD_COMPUTED && word->may_split) {
            doubt(search->call, word); /* it could end the command and start another */
        }
        if (i && word_is(word, "{}") && search->starts.count <= MOST_STARTS_EXPANDED) {
            add_found(search, str_equal(path_name(words.items[0].text), "rm"), &command);
        } else {
            VECTOR_PUSH(arena, &command, with_placeholder(arena, word, "{}"));
        }
    }
    if (command.count) {
        VECTOR_PUSH(arena, &search->call->nested, (Nested){NULL, {command.items, command.count}});
    }
    return i + 1;
}

/* Returns how many words the test or action at the start of `words` takes. */
static size_t read_primary(Search *search, Words words)
{
    Call *call = search->call;
    const ShellWord *value = words.count > 1 ? &words.items[1] : NULL;
    const char *name = words.items[0].kind == WORD_LITERAL ? words.items[0].text : "";
    const bool narrows = str_index(TESTS_WITH_VALUE, name) >= 0 || str_starts_with(name, "-newer");
    if (str_index(RUNNING, name) >= 0) {
        return 1 + read_command(search, words_from(words, 1));
    }
    note_name(search, name, value);
    const bool picks_special_files = str_ends_with(name, "type") && value &&
                                     value->kind == WORD_LITERAL && !strpbrk(value->text, "fd");
    search->filters |= narrows || picks_special_files || str_index(TESTS, name) >= 0;
    if (value && (narrows || str_index(OTHERS_WITH_VALUE, name) >= 0 ||
                  str_index(READING, name) >= 0 || str_index(WRITING, name) >= 0)) {
        if (str_index(READING, name) >= 0) {
            judge_path(call, str_equal(name, "-files0-from") ? ROLE_READ : ROLE_LIST, value);
        } else if (str_index(WRITING, name) >= 0) {
            judge_path(call, ROLE_WRITE, value);
        }
        if ((value->may_split || value->kind == WORD_GLOB) && could_be_action(value)) {
            doubt(call, value);
        }
        return str_equal(name, "-fprintf") ? 3 : 2;
    }
    if (str_equal(name, "-delete")) {
        search->deletes = true;
    } else if (could_be_action(words.items) ||
               (name[0] == '-' && str_index(TESTS, name) < 0 && str_index(OTHERS, name) < 0)) {
        doubt(call, words.items);
    }
    return 1;
}

static bool starts_expression(const ShellWord *word)
{
    return word->text[0] == '-' || word_is(word, "(") || word_is(word, "!");
}

void judge_find(Call *call, Words arguments)
{
    Arena *arena = call->job->arena;
    Search search = {.call = call};
    call->stands_alone = true;
    while (arguments.count && str_index(LEADING, arguments.items->text) >= 0) {
        arguments = words_from(arguments, 1);
    }
    for (; arguments.count && !starts_expression(arguments.items);
         arguments = words_from(arguments, 1)) {
        VECTOR_PUSH(arena, &search.starts, *arguments.items);
        if (could_be_action(arguments.items) &&
            (arguments.items->kind != WORD_GLOB || glob_could_be_flag(call, arguments.items))) {
            doubt(call, arguments.items);
        }
    }
    if (!search.starts.count) {
        VECTOR_PUSH(arena, &search.starts, shell_literal(arena, "."));
    }
    while (arguments.count) {
        arguments = words_from(arguments, read_primary(&search, arguments));
    }
    for (size_t i = 0; i < search.starts.count; i++) {
        const ShellWord *start = &search.starts.items[i];
        judge_path(call, ROLE_LIST, start);
        if (search.deletes) {
            const ShellWord found = found_below(arena, start);
            judge_path(call, ROLE_REMOVE, search.filters ? &found : start);
        }
    }
}

void judge_xargs(Call *call, Words command)
{
    Arena *arena = call->job->arena;
    guess_xargs(call, command);
    ShellWords words = {0};
    for (size_t i = 0; i < command.count; i++) {
        const ShellWord *word = &command.items[i];
        VECTOR_PUSH(arena, &words,
                    call->placeholder ? with_placeholder(arena, word, call->placeholder) : *word);
    }
    /* A later -n or -L cancels the placeholder, so the input may be appended in any case. */
    if (!call->placeholder || strings_contain(&call->given, "-n") ||
        strings_contain(&call->given, "-L")) {
        ShellWord input = word_computed(arena, "", "{input}");
        input.may_split = true;
        VECTOR_PUSH(arena, &words, input);
    }
    call->scope.substituted.download |= call->scope.input.download;
    call->scope.substituted.secret |= call->scope.input.secret;
    call->scope.input_text = NULL;
    call->scope.feeder = NULL;
    VECTOR_PUSH(arena, &call->nested, (Nested){NULL, {words.items, words.count}});
}
