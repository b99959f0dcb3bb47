/* What a command substitution prints, for the few commands where that is known. */
#include "engine/base/path.h"
#include "engine/shell/resolver.h"

#include <libgen.h>
#include <string.h>

/* The one command that makes up the body, or that ends its one pipeline. */
static const Node *printing_node(const Node *node)
{
    while (node && node->kind == NODE_LIST && node->body && !node->body->next &&
           !node->redirections && !node->background) {
        node = node->body;
    }
    if (node && node->kind == NODE_PIPELINE && !node->background) {
        for (node = node->body; node->next;) {
            node = node->next;
        }
    }
    return node && node->kind == NODE_SIMPLE && !node->background && !node->assignments ? node
                                                                                        : NULL;
}

static const char *argument(const ShellCommand *command, size_t at)
{
    const ShellWords *words = &command->words;
    return at < words->count && words->items[at].kind == WORD_LITERAL ? words->items[at].text : "";
}

static Value without_last_newlines(Resolver *resolver, const char *text)
{
    size_t length = strlen(text);
    while (length && text[length - 1] == '\n') {
        length--;
    }
    return value_literal(resolver->arena, str_copy_n(resolver->arena, text, length));
}

static Value echoed(Resolver *resolver, const ShellCommand *command)
{
    Text text = text_new(resolver->arena);
    for (size_t i = 1; i < command->words.count; i++) {
        const ShellWord *word = &command->words.items[i];
        if (word->kind != WORD_LITERAL || (i == 1 && word->text[0] == '-') ||
            strchr(word->text, '\\')) {
            return value_unknown();
        }
        text_add(&text, i == 1 ? "" : " ");
        text_add(&text, word->text);
    }
    return without_last_newlines(resolver, text_string(&text));
}

static Value temporary_name(Resolver *resolver)
{
    const Value set = variable_peek(resolver, "TMPDIR");
    const char *directory = variable_may_be_set(resolver, "TMPDIR") ? value_text(&set) : "/tmp";
    if (!directory || directory[0] != '/') {
        return value_unknown();
    }
    const char *start = path_join(resolver->arena, directory, "tmp.");
    const char *pattern =
        str_format(resolver->arena, "%s*", path_escape_glob(resolver->arena, start));
    const char *text = str_format(resolver->arena, "%sXXXXXXXXXX", start);
    return (Value){.word = {WORD_COMPUTED, text, pattern, strlen(start), .span = {0}},
                   .solid = !strpbrk(start, " \t\n*?[\\")};
}

static bool counts_upwards(const ShellCommand *command)
{
    for (size_t i = 1; i < command->words.count; i++) {
        const ShellWord *word = &command->words.items[i];
        const bool digits =
            word->kind == WORD_LITERAL && !word->text[strspn(word->text, "0123456789")];
        if (!digits) {
            return false;
        }
    }
    return true;
}

static bool prints_number(const ShellCommand *command)
{
    static const char *const COMMANDS[][2] = {
        {"wc", "-l"},    {"wc", "-c"},      {"wc", "-w"}, {"wc", "-m"}, {"date", "+%s"},
        {"date", "+%N"}, {"date", "+%s%N"}, {"id", "-u"}, {"id", "-g"}, {"nproc", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        const char *option = COMMANDS[i][1];
        if (str_equal(argument(command, 0), COMMANDS[i][0]) &&
            command->words.count == (option ? 2 : 1) &&
            (!option || str_equal(argument(command, 1), option))) {
            return true;
        }
    }
    return false;
}

/* Git prints an object's name. It repeats an argument that it cannot resolve. */
static bool prints_revision(const ShellCommand *command)
{
    static const char *const FLAGS[] = {"--short", "--verify", "-q", "--fork-point", NULL};
    bool plain =
        str_equal(argument(command, 0), "git") && (str_equal(argument(command, 1), "rev-parse") ||
                                                   str_equal(argument(command, 1), "merge-base"));
    for (size_t i = 2; plain && i < command->words.count; i++) {
        const char *text = argument(command, i);
        plain = str_index(FLAGS, text) >= 0 ||
                (text[0] && text[0] != '-' && !strpbrk(text, " \t\n*?[\\") && text[0] != '.' &&
                 text[0] != '/' && !strstr(text, ".."));
    }
    const bool is_single = str_equal(argument(command, 1), "merge-base") ||
                           command->words.count == 3 ||
                           (command->words.count == 4 && argument(command, 2)[0] == '-');
    return plain && is_single;
}

/* Nothing but its standard input, or its errors to /dev/null, is redirected. */
static bool prints_only_output(const ShellCommand *command)
{
    for (size_t i = 0; i < command->redirects.count; i++) {
        const ShellRedirect *redirect = &command->redirects.items[i];
        const bool silences = redirect->descriptor == 2 && redirect->target.kind == WORD_LITERAL &&
                              str_equal(redirect->target.text, "/dev/null");
        if (redirect->descriptor != 0 && !silences) {
            return false;
        }
    }
    return true;
}

static Value printed_by(Resolver *resolver, const ShellCommand *command)
{
    const char *name = argument(command, 0);
    const size_t count = command->words.count;
    const ShellRedirect *input = command->redirects.count == 1 ? command->redirects.items : NULL;
    if (flow_find(&resolver->flow, name, true) || resolver->lost || !prints_only_output(command)) {
        return value_unknown();
    }
    if (str_equal(name, "cat") && count == 1 && input && input->kind == REDIRECT_TEXT &&
        input->descriptor == 0 && input->target.kind == WORD_LITERAL) {
        return without_last_newlines(resolver, input->target.text);
    }
    if (str_equal(name, "pwd") && count == 1 && !command->redirects.count) {
        return directory_value(resolver, resolver->flow.where);
    }
    if (str_equal(name, "echo") && !command->redirects.count) {
        return echoed(resolver, command);
    }
    if (str_equal(name, "mktemp") &&
        (count == 1 || (count == 2 && str_equal(argument(command, 1), "-d")))) {
        return temporary_name(resolver);
    }
    if (str_equal(name, "dirname") && count == 2 && argument(command, 1)[0] == '/') {
        return without_last_newlines(resolver,
                                     dirname(str_copy(resolver->arena, argument(command, 1))));
    }
    if (prints_revision(command)) {
        return (Value){.word = {.kind = WORD_COMPUTED, .text = "...", .pattern = "[!-]*"},
                       .solid = true};
    }
    return prints_number(command) ? value_number(false) : value_unknown();
}

Value substitution_output(Resolver *resolver, const Node *body)
{
    ShellIndexes sources = {0};
    walk_subshell(resolver, body, &sources);
    Value value = value_unknown();
    if (printing_node(body) && sources.count == 1) {
        const ShellCommand *command = &resolver->script.commands.items[sources.items[0]];
        value = printed_by(resolver, command);
        if (str_equal(argument(command, 0), "seq") && counts_upwards(command) &&
            prints_only_output(command) && !flow_find(&resolver->flow, "seq", true)) {
            value = value_number(false);
            value.word.may_split = true;
        }
    }
    value.sources = sources;
    return value;
}
