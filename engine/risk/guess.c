/* Commands that a call probably starts, where that cannot be known. A guess never lowers a level:
 * it only finds what is Dangerous or blocked. */
#include "engine/risk/call.h"

#include <string.h>

enum { MOST_LINES_GUESSED = 16, MOST_PROGRAMS_GUESSED = 64, LONGEST_INPUT_GUESSED = 4096 };

static const char *replaced(Arena *arena, const char *text, const char *old, const char *new)
{
    Text result = text_new(arena);
    for (const char *found = strstr(text, old); found; found = strstr(text, old)) {
        text_add_bytes(&result, text, (size_t)(found - text));
        text_add(&result, new);
        text = found + strlen(old);
    }
    text_add(&result, text);
    return text_string(&result);
}

/* What `cat <<END` prints, or NULL for any other command. */
static const char *here_document(const ShellCommand *command)
{
    const bool prints = command->words.count == 1 && word_is(command->words.items, "cat") &&
                        command->redirects.count &&
                        command->redirects.items[0].kind == REDIRECT_TEXT;
    return prints ? command->redirects.items[0].target.text : NULL;
}

static const char *likely_output(Arena *arena, const ShellCommand *command)
{
    const Words words = {command->words.items, command->words.count};
    if (!words.count || (!word_is(words.items, "echo") && !word_is(words.items, "printf"))) {
        return here_document(command);
    }
    const bool formats = word_is(words.items, "printf");
    Text text = text_new(arena);
    for (size_t i = 1;
         i < words.count && i < LONGEST_INPUT_GUESSED && text.length < LONGEST_INPUT_GUESSED; i++) {
        const char *word = words.items[i].text;
        if (text.length || word[0] != (formats ? '%' : '-')) {
            text_addf(&text, "%.*s%c", LONGEST_INPUT_GUESSED, word, formats ? '\n' : ' ');
        }
    }
    return replaced(arena, text_string(&text), "\\n", "\n");
}

const char *guess_input(Call *call)
{
    Job *job = call->job;
    const Scope *scope = &call->scope;
    if (job->guess_budget < LONGEST_INPUT_GUESSED || (!scope->input_text && !scope->feeder)) {
        return NULL;
    }
    const char *input =
        scope->input_text ? scope->input_text->text : likely_output(job->arena, scope->feeder);
    const size_t length = input ? strnlen(input, LONGEST_INPUT_GUESSED) : 0;
    job->guess_budget -= length;
    return length < LONGEST_INPUT_GUESSED ? input
                                          : NULL; /* half a word could mean something else */
}

const char *guess_whole_input(Call *call)
{
    const Scope *scope = &call->scope;
    const char *document = scope->feeder ? here_document(scope->feeder) : NULL;
    document = scope->input_text ? scope->input_text->text : document;
    return document ? document : guess_input(call);
}

void guess_text(Call *call, const char *text)
{
    VECTOR_PUSH(call->job->arena, &call->guesses, (Nested){text, {0}});
}

void guess_setting(Call *call, const ShellWord *word)
{
    const char *text = word->text;
    const size_t length = strcspn(text, "= ");
    text += text[length] == '=' ? length + 1 : 0;
    guess_text(call, text + (text[0] == '!' ? 1 : 0));
}

static void guess_command(Call *call, const ShellWords *words)
{
    VECTOR_PUSH(call->job->arena, &call->guesses, (Nested){NULL, {words->items, words->count}});
}

static void guess_named(Call *call, const char *name, Words arguments)
{
    Arena *arena = call->job->arena;
    ShellWords command = {0};
    VECTOR_PUSH(arena, &command, shell_literal(arena, name));
    for (size_t i = 0; i < arguments.count; i++) {
        VECTOR_PUSH(arena, &command, arguments.items[i]);
    }
    guess_command(call, &command);
}

/* Any match could come first, and so be the program. */
static void guess_matches(Call *call, Words words)
{
    const ShellWord *first = &words.items[0];
    const bool absolute = first->text[0] == '/';
    Strings programs = {0};
    for (size_t i = 0; i < (absolute ? 1 : call->scope.directories.count); i++) {
        const char *base = absolute ? "/" : call->scope.directories.items[i];
        glob_list(call->job, base, first->pattern, &programs);
    }
    for (size_t i = 0; i < programs.count && i < MOST_PROGRAMS_GUESSED; i++) {
        guess_named(call, programs.items[i], words_from(words, 1));
    }
}

void guess_program(Call *call, Words words)
{
    static const char *const LOOKUPS[] = {"$(which ",     "`which ",    "$(command -v ",
                                          "`command -v ", "$(type -P ", "$(type -p "};
    Arena *arena = call->job->arena;
    const char *text = words.items[0].text;
    if (strstr(text, "${IFS}") || strstr(text, "$IFS")) {
        guess_text(call, replaced(arena, replaced(arena, text, "${IFS}", " "), "$IFS", " "));
    }
    for (size_t i = 0; i < COUNT_OF(LOOKUPS); i++) {
        if (!str_starts_with(text, LOOKUPS[i])) {
            continue;
        }
        const char *name = text + strlen(LOOKUPS[i]);
        guess_named(call, str_copy_n(arena, name, strcspn(name, ")` ")), words_from(words, 1));
    }
    if (words.items[0].kind == WORD_GLOB) {
        guess_matches(call, words);
    }
}

void guess_split_string(Call *call, const ShellWord *string, Words rest)
{
    Arena *arena = call->job->arena;
    ShellWords parameters = {0};
    VECTOR_PUSH(arena, &parameters, shell_literal(arena, "env"));
    for (size_t i = 0; i < rest.count; i++) {
        VECTOR_PUSH(arena, &parameters, rest.items[i]);
    }
    const char *words = replaced(arena, replaced(arena, string->text, "\\_", " "), "\n", " ");
    VECTOR_PUSH(
        arena, &call->guesses,
        (Nested){str_format(arena, "env %s \"$@\"", words), {parameters.items, parameters.count}});
}

static ShellWord guessed_word(Arena *arena, const char *text)
{
    ShellWord word = shell_literal(arena, text);
    if (path_has_glob(text)) { /* echo was given a glob */
        word.kind = WORD_GLOB;
        word.pattern = text;
        word.known_length = strcspn(text, "*?[");
    }
    return word;
}

/* The command with `line` for each placeholder, or else followed by the line's words. */
static void guess_with_line(Call *call, Words command, const char *line)
{
    Arena *arena = call->job->arena;
    const char *placeholder = call->placeholder;
    ShellWords words = {0};
    for (size_t i = 0; i < command.count; i++) {
        const bool stands_in = placeholder && str_equal(command.items[i].text, placeholder);
        VECTOR_PUSH(arena, &words,
                    stands_in ? guessed_word(arena, str_trim(arena, line)) : command.items[i]);
    }
    const Strings added = strings_split(arena, placeholder ? "" : line, ' ');
    for (size_t i = 0; i < added.count; i++) {
        VECTOR_PUSH(arena, &words, guessed_word(arena, added.items[i]));
    }
    guess_command(call, &words);
}

void guess_xargs(Call *call, Words command)
{
    Arena *arena = call->job->arena;
    const char *input = guess_input(call);
    if (!input) {
        return;
    }
    const Strings lines = strings_split(arena, input, '\n');
    for (size_t i = 0; i < lines.count && i < MOST_LINES_GUESSED; i++) {
        guess_with_line(call, command, lines.items[i]);
    }
}
