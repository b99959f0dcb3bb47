/* Turns a simple command of the tree into a ShellCommand. */
#include "engine/shell/resolver.h"

#include <string.h>

static bool names_descriptor(const char *text)
{
    const size_t digits = text ? strspn(text, "0123456789") : 0;
    return text && text[0] && (!text[digits] || str_equal(text + digits, "-"));
}

static Value expand_target(Resolver *resolver, const Redirection *redirection)
{
    if (redirection->kind == REDIRECT_TEXT) {
        return expand_text(resolver, redirection->target);
    }
    Values fields = {0};
    expand_words(resolver, redirection->target, &fields);
    /* Anything but one word is an error. */
    Value target = fields.count == 1 ? fields.items[0] : value_unknown();
    target.word.span = redirection->target->span;
    return target;
}

/* Whether the old input could still be what is read, as through /dev/stdin. */
static bool may_keep_input(const ShellRedirect *redirect)
{
    const ShellWord *target = &redirect->target;
    if (redirect->kind == REDIRECT_TEXT || target->kind == WORD_PIPE) {
        return false;
    }
    return redirect->kind == REDIRECT_DESCRIPTOR || target->kind != WORD_LITERAL ||
           strstr(target->text, "stdin") || strstr(target->text, "fd/");
}

static void add_redirect(Resolver *resolver, const Redirection *redirection, ShellCommand *command)
{
    const Value target = expand_target(resolver, redirection);
    ShellRedirect redirect = {redirection->kind, redirection->descriptor, target.word};
    if (redirect.kind == REDIRECT_DESCRIPTOR && redirect.descriptor != 0 && !target.number &&
        !names_descriptor(value_text(&target))) {
        redirect.kind = REDIRECT_WRITE;
        /* Bash expands the name after >& a second time. */
        if (!value_text(&target) || strpbrk(target.word.text, "$`~\\'\"*?[{(")) {
            resolver_set_opaque(resolver, "redirects with >& to a name that is expanded twice");
        }
    }
    if (redirection->variable) {
        variable_assign_perhaps(resolver, redirection->variable, value_number(false));
    }
    VECTOR_PUSH(resolver->arena, &command->redirects, redirect);

    const bool feeds = redirect.kind == REDIRECT_TEXT || target.word.kind == WORD_PIPE;
    if (redirect.descriptor == 0 && !may_keep_input(&redirect)) {
        command->input_from = (ShellIndexes){0};
    }
    if (feeds && target.sources.count) {
        ShellIndexes input = {0};
        resolver_add_sources(resolver, &input, &command->input_from);
        resolver_add_sources(resolver, &input, &target.sources);
        command->input_from = input;
    } else {
        resolver_add_sources(resolver, &command->words_from, &target.sources);
    }
}

static ShellCommand start_command(Resolver *resolver, const Node *node)
{
    ShellCommand command = {
        .input_from = resolver->input,
        .function = resolver->function,
        .forks = resolver->forks,
        .span = node->span,
    };
    for (const Redirection *redirection = node->redirections; redirection;
         redirection = redirection->next) {
        add_redirect(resolver, redirection, &command);
    }
    return command;
}

static void list_unexported(Resolver *resolver, ShellCommand *command)
{
    bool evaluates = false;
    for (size_t i = 0; i < command->words.count && !evaluates; i++) {
        evaluates = str_equal(command->words.items[i].text, "eval");
    }
    const Bindings *bindings = resolver->flow.bindings;
    for (size_t i = 0; evaluates && i < bindings->count; i++) {
        const Binding *binding = bindings->items[i];
        if (!binding->exported && !binding->is_function &&
            afford_upkeep(resolver, sizeof(ShellAssignment))) {
            const bool known = !resolver->lost && !binding->array;
            const ShellWord value = known ? binding->value.word : value_unknown().word;
            VECTOR_PUSH(resolver->arena, &command->unexported,
                        (ShellAssignment){binding->name, value});
        }
    }
}

/* The input of what runs inside the command that was just listed. A file on its stdin counts as
 * that command's output. */
static ShellIndexes input_within(Resolver *resolver, const ShellCommand *command)
{
    ShellIndexes input = command->input_from;
    for (size_t i = 0; i < command->redirects.count; i++) {
        const ShellRedirect *redirect = &command->redirects.items[i];
        if (redirect->kind == REDIRECT_READ && redirect->descriptor == 0 &&
            redirect->target.kind != WORD_PIPE) {
            VECTOR_PUSH(resolver->arena, &input, resolver->script.commands.count - 1);
            break;
        }
    }
    return input;
}

static void list_command(Resolver *resolver, ShellCommand *command)
{
    const Whereabouts *where = resolver->flow.where;
    variable_list_inherited(resolver, &command->assignments);
    list_unexported(resolver, command);
    command->directories = (Strings){where->paths.items, where->paths.count, where->paths.count};
    command->directory_unknown = where->unknown || resolver->lost;
    command->variables_unknown = resolver->flow.forgotten || resolver->lost;
    command->input_from.capacity = command->input_from.count; /* it is shared */
    VECTOR_PUSH(resolver->arena, &resolver->script.commands, *command);
}

void walk_redirections(Resolver *resolver, const Node *node)
{
    ShellCommand command = start_command(resolver, node);
    list_command(resolver, &command);
    resolver->input = input_within(resolver, &command);
}

static void apply_assignments(Resolver *resolver, const Node *node, ShellCommand *command)
{
    for (const Word *word = node->assignments; word; word = word->next) {
        const Assignment *assignment = word->assignment;
        Value value = expand_assigned(resolver, assignment);
        value.word.span = word->span;
        VECTOR_PUSH(resolver->arena, &command->assignments,
                    (ShellAssignment){assignment->name, value.word});
        if (assignment->subscript) {
            Binding binding = variable_binding(resolver, assignment->name);
            binding.array = true;
            flow_bind(resolver, &binding);
        }
        (assignment->value ? variable_assign : variable_assign_array)(resolver, assignment->name,
                                                                      value);
    }
}

static void export_assignments(Resolver *resolver, const Node *node)
{
    for (const Word *word = node->assignments; word; word = word->next) {
        Binding binding = variable_binding(resolver, word->assignment->name);
        binding.exported = true;
        flow_bind(resolver, &binding);
    }
}

/* Undoes the assignments before a command. Where they might outlast it, both values remain. */
static Flow end_assignments(Resolver *resolver, const Node *node, const Flow *before,
                            const Flow *after, bool may_last)
{
    resolver->flow = *after;
    for (const Word *word = node->assignments; word; word = word->next) {
        const Binding *old = flow_find(before, word->assignment->name, false);
        if (old) {
            flow_bind(resolver, old);
        } else {
            flow_unbind(resolver, word->assignment->name);
        }
    }
    return may_last ? flow_merge(resolver, &resolver->flow, after) : resolver->flow;
}

/* They outlast a special builtin in a POSIX shell, and anything that sets them again. */
static bool assignments_may_last(const Node *node, const Values *words, const Flow *during,
                                 const Flow *after)
{
    static const char *const SPECIAL[] = {
        ":",     ".",      "break", "continue", "eval",  "exec",   "return",   "set",
        "shift", "source", "times", "trap",     "unset", "export", "readonly", NULL};
    const char *name = value_text(words->items);
    bool may_last = !name || str_index(SPECIAL, name) >= 0;
    for (const Word *word = node->assignments; word && !may_last; word = word->next) {
        const char *variable = word->assignment->name;
        may_last = flow_find(during, variable, false) != flow_find(after, variable, false);
    }
    return may_last;
}

static Exits run_command(Resolver *resolver, const Values *words, const Binding *function)
{
    const Flow before = resolver->flow;
    Exits exits = function ? walk_call(resolver, function, words) : builtin_apply(resolver, words);
    if (function && function->perhaps) {
        resolver->flow = before;
        const Exits otherwise = builtin_apply(resolver, words);
        exits.success = flow_merge(resolver, &exits.success, &otherwise.success);
        exits.failure = flow_merge(resolver, &exits.failure, &otherwise.failure);
    }
    return exits;
}

static Exits run_with_assignments(Resolver *resolver, const Node *node, const Values *words,
                                  const Binding *function, const Flow *before)
{
    export_assignments(resolver, node);
    const Flow during = resolver->flow;
    Exits exits = run_command(resolver, words, function);
    Flow *const ends[] = {&exits.success, &exits.failure};
    for (size_t i = 0; node->assignments && i < COUNT_OF(ends); i++) {
        *ends[i] = end_assignments(resolver, node, before, ends[i],
                                   assignments_may_last(node, words, &during, ends[i]));
    }
    return exits;
}

static ShellWords plain_words(Resolver *resolver, const Values *words, ShellIndexes *sources)
{
    ShellWords plain = {arena_array(resolver->arena, words->count, sizeof(ShellWord)), words->count,
                        words->count};
    for (size_t i = 0; i < words->count; i++) {
        plain.items[i] = words->items[i].word;
        resolver_add_sources(resolver, sources, &words->items[i].sources);
    }
    return plain;
}

static Values expand_arguments(Resolver *resolver, const Node *node)
{
    Values words = {0};
    for (const Word *word = node->words; word; word = word->next) {
        words.capacity++; /* most give exactly one */
    }
    words.items = arena_array(resolver->arena, words.capacity, sizeof(Value));
    for (const Word *word = node->words; word; word = word->next) {
        expand_words(resolver, word, &words);
    }
    return words;
}

Exits walk_simple(Resolver *resolver, const Node *node)
{
    const Values words = expand_arguments(resolver, node);
    ShellCommand command = {0};
    /* Without a command, bash assigns before it redirects. */
    if (!words.count) {
        apply_assignments(resolver, node, &command);
    }
    const ShellAssignments assigned = command.assignments;
    command = start_command(resolver, node);
    command.assignments = assigned;
    const Flow before = resolver->flow;
    if (words.count) {
        apply_assignments(resolver, node, &command);
    }
    const char *name = words.count ? value_text(words.items) : NULL;
    const Binding *function = name ? flow_find(&resolver->flow, name, true) : NULL;
    command.words = plain_words(resolver, &words, &command.words_from);
    command.calls_function = function && !function->perhaps && !resolver->lost;
    VECTOR_PUSH(resolver->arena, resolver->output, resolver->script.commands.count);
    list_command(resolver, &command);
    if (!words.count) {
        return flow_exits(resolver);
    }

    const ShellIndexes input = resolver->input;
    resolver->input = input_within(resolver, &command);
    Exits exits = run_with_assignments(resolver, node, &words, function, &before);
    if (!str_equal(name, "exec")) {
        resolver->input = input;
    }
    if (node->redirections) {
        exits.failure = flow_merge(resolver, &exits.failure, &before); /* it may never start */
    }
    return exits;
}
