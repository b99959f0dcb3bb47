/* What a command does to the shell that runs it. */
#include "engine/shell/resolver.h"

#include <string.h>

static Exits jump_to(Resolver *resolver, Flow *target)
{
    if (target) {
        *target = flow_merge(resolver, target, &resolver->flow);
    }
    resolver->flow.reachable = false;
    return flow_exits(resolver);
}

/* With too many arguments, exit and return drop the line instead. */
static void check_status_argument(Resolver *resolver, const Values *words)
{
    if (words->count > 2 || (words->count == 2 && words->items[1].word.may_split)) {
        flow_may_abandon_line(resolver);
    }
}

static Exits apply_exit(Resolver *resolver, const Values *words)
{
    check_status_argument(resolver, words);
    /* `exit --help` does not exit, and unseen code may have defined a function of that name. */
    const bool exits = (words->count == 1 || words->items[1].number) && !resolver->flow.forgotten;
    return exits ? jump_to(resolver, NULL) : flow_exits(resolver);
}

static Exits apply_return(Resolver *resolver, const Values *words)
{
    if (!resolver->call) {
        return flow_exits(resolver);
    }
    resolver->call->returned = flow_merge(resolver, &resolver->call->returned, &resolver->flow);
    return apply_exit(resolver, words);
}

static Exits apply_break(Resolver *resolver, const Values *words)
{
    const bool breaks = str_equal(words->items[0].word.text, "break");
    Loop *loop = resolver->loop;
    if (loop && words->count == 1) {
        return jump_to(resolver, breaks ? &loop->broken : &loop->continued);
    }
    check_status_argument(resolver, words);
    for (; loop; loop = loop->outer) {
        loop->broken = flow_merge(resolver, &loop->broken, &resolver->flow);
        loop->continued = flow_merge(resolver, &loop->continued, &resolver->flow);
    }
    return flow_exits(resolver);
}

static void run_unseen_code(Resolver *resolver, const Values *words)
{
    (void)words; /* whatever they are */
    flow_after_unseen_code(resolver);
}

static void forget_directory_stack(Resolver *resolver, const Values *words)
{
    if (words->count > 1) {
        resolver->flow.pushed = NULL;
    }
}

static const char CHANGES_COMMANDS[] = "changes which commands bash has";

static void apply_enable(Resolver *resolver, const Values *words)
{
    if (words->count > 1) {
        resolver_give_up(resolver, CHANGES_COMMANDS);
    }
}

static void apply_hash(Resolver *resolver, const Values *words)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *text = value_text(&words->items[i]);
        if (!text || (text[0] == '-' && strchr(text, 'p'))) {
            resolver_set_opaque(resolver, CHANGES_COMMANDS);
        }
    }
}

static void apply_alias(Resolver *resolver, const Values *words)
{
    resolver->has_aliases |= words->count > 1;
}

typedef struct {
    const char *name;
    void (*change)(Resolver *resolver, const Values *words);
    Exits (*branch)(Resolver *resolver, const Values *words);
} Builtin;

static const Builtin BUILTINS[] = {
    {"cd", NULL, directory_change},      {"pushd", NULL, directory_change},
    {"popd", NULL, directory_change},    {"exit", NULL, apply_exit},
    {"return", NULL, apply_return},      {"break", NULL, apply_break},
    {"continue", NULL, apply_break},     {"dirs", forget_directory_stack, NULL},
    {"eval", run_unseen_code, NULL},     {"source", run_unseen_code, NULL},
    {".", run_unseen_code, NULL},        {"fc", run_unseen_code, NULL},
    {"compgen", run_unseen_code, NULL},  {"enable", apply_enable, NULL},
    {"alias", apply_alias, NULL},        {"hash", apply_hash, NULL},
    {"declare", builtin_declare, NULL},  {"typeset", builtin_declare, NULL},
    {"local", builtin_declare, NULL},    {"export", builtin_declare, NULL},
    {"readonly", builtin_declare, NULL}, {"read", builtin_read, NULL},
    {"mapfile", builtin_read, NULL},     {"readarray", builtin_read, NULL},
    {"getopts", builtin_getopts, NULL},  {"printf", builtin_printf, NULL},
    {"wait", builtin_wait, NULL},        {"unset", builtin_unset, NULL},
    {"let", builtin_let, NULL},          {"test", builtin_test, NULL},
    {"[", builtin_test, NULL},           {"set", builtin_set, NULL},
    {"shift", builtin_shift, NULL},      {"shopt", builtin_shopt, NULL},
    {"trap", builtin_trap, NULL},
};

/* Drops `command`, `builtin` and `jobs -x`, which run a builtin in this very shell. */
static Values without_wrappers(const Values *words)
{
    Values rest = *words;
    for (bool wrapped = false; rest.count; wrapped = true, rest.items++, rest.count--) {
        const char *text = value_text(rest.items);
        const bool is_option = wrapped && text && text[0] == '-' && !strpbrk(text, "vV");
        if (!is_option && !str_equal(text, "command") && !str_equal(text, "builtin") &&
            !str_equal(text, "jobs")) {
            break;
        }
    }
    return rest;
}

static bool is_certainly_a_path(const ShellWord *name)
{
    const bool first_is_known = memchr(name->text, '/', name->known_length) != NULL;
    return first_is_known ||
           (!name->may_split && !strchr(name->pattern, '[') && strchr(name->pattern, '/'));
}

Exits builtin_apply(Resolver *resolver, const Values *words)
{
    const Values command = without_wrappers(words);
    const char *name = command.count ? value_text(command.items) : "";
    if (!name && !is_certainly_a_path(&command.items[0].word)) {
        flow_after_unseen_code(resolver);
    }
    for (size_t i = 0; name && i < COUNT_OF(BUILTINS); i++) {
        const Builtin *builtin = &BUILTINS[i];
        if (name[0] != builtin->name[0] || strcmp(name, builtin->name) != 0) {
            continue;
        }
        const Flow before = resolver->flow;
        if (builtin->change) {
            builtin->change(resolver, &command);
        }
        Exits exits = builtin->branch ? builtin->branch(resolver, &command) : flow_exits(resolver);
        if (command.count != words->count) {
            /* The wrapper may have refused an option, and run nothing. */
            exits.success = flow_merge(resolver, &exits.success, &before);
            exits.failure = flow_merge(resolver, &exits.failure, &before);
        }
        return exits;
    }
    return flow_exits(resolver);
}
