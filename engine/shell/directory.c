/* The directories that a command could run in: cd, pushd and popd. */
#include "engine/base/path.h"
#include "engine/shell/resolver.h"

#include <limits.h>
#include <string.h>

enum { MOST_DIRECTORIES = 16 };

const Whereabouts *directory_or_elsewhere(Resolver *resolver, const Whereabouts *where)
{
    if (where->unknown) {
        return where;
    }
    Whereabouts *wider = ARENA_NEW(resolver->arena, Whereabouts);
    *wider = (Whereabouts){where->paths, true};
    return wider;
}

const Whereabouts *directory_merge(Resolver *resolver, const Whereabouts *left,
                                   const Whereabouts *right)
{
    if (left == right) {
        return left;
    }
    if (!afford_detail(resolver, (left->paths.count + 1) * (right->paths.count + 1) * 16)) {
        return directory_or_elsewhere(resolver, left);
    }
    Whereabouts *merged = ARENA_NEW(resolver->arena, Whereabouts);
    merged->unknown = left->unknown || right->unknown;
    strings_extend(resolver->arena, &merged->paths, &left->paths);
    for (size_t i = 0; i < right->paths.count; i++) {
        if (merged->paths.count < MOST_DIRECTORIES) {
            strings_push_unique(resolver->arena, &merged->paths, right->paths.items[i]);
        } else {
            merged->unknown |= !strings_contain(&merged->paths, right->paths.items[i]);
        }
    }
    const bool same = merged->paths.count == left->paths.count && merged->unknown == left->unknown;
    return same ? left : merged;
}

Value directory_value(Resolver *resolver, const Whereabouts *where_or_null)
{
    const Whereabouts *where = where_or_null;
    if (where && !where->unknown && where->paths.count == 1 && !resolver->lost) {
        return value_literal(resolver->arena, where->paths.items[0]);
    }
    Value value = value_unknown();
    value.word.pattern = where && !resolver->flow.forgotten ? "/*" : "*";
    return value;
}

static bool searches_cdpath(const Resolver *resolver, const char *path)
{
    const size_t dots = strspn(path, ".");
    const bool anchored =
        path[0] == '/' || (dots && dots <= 2 && (!path[dots] || path[dots] == '/'));
    return !anchored && variable_may_be_set(resolver, "CDPATH");
}

static const Whereabouts *follow(Resolver *resolver, const char *path)
{
    const Whereabouts *from = resolver->flow.where;
    if (!path) {
        return directory_or_elsewhere(resolver, from);
    }
    const bool absolute = path[0] == '/';
    Whereabouts *to = ARENA_NEW(resolver->arena, Whereabouts);
    to->unknown = (!absolute && from->unknown) || searches_cdpath(resolver, path);
    for (size_t i = 0; i < (absolute ? 1 : from->paths.count); i++) {
        const char *base = absolute ? "/" : from->paths.items[i];
        const size_t length = strlen(base) + strlen(path);
        if (length > PATH_MAX || !afford_detail(resolver, length * 4)) {
            return directory_or_elsewhere(resolver, from);
        }
        strings_push_unique(
            resolver->arena, &to->paths,
            path_normalise(resolver->arena, path_join(resolver->arena, base, path)));
    }
    return to;
}

static const Whereabouts *previous_directory(Resolver *resolver)
{
    const bool known = resolver->flow.previous && !variable_may_be_set(resolver, "PWD") &&
                       !flow_find(&resolver->flow, "OLDPWD", false);
    return known ? resolver->flow.previous : follow(resolver, NULL);
}

static const Whereabouts *destination(Resolver *resolver, const Values *words)
{
    size_t at = 1;
    bool physical = false;
    for (bool options = true; options && at < words->count; at++) {
        const char *option = value_text(&words->items[at]);
        if (!option || option[0] != '-' || !option[1]) {
            break;
        }
        options = !str_equal(option, "--");
        physical |= options && !str_equal(option, "-L");
    }
    const Value target = at < words->count ? words->items[at] : variable_peek(resolver, "HOME");
    if (str_equal(value_text(&target), "-")) {
        return previous_directory(resolver);
    }
    const Whereabouts *where = follow(resolver, value_text(&target));
    return physical ? directory_or_elsewhere(resolver, where) : where;
}

static void move_to(Resolver *resolver, const Whereabouts *where)
{
    resolver->flow.previous = resolver->flow.where;
    resolver->flow.where = where;
    if (flow_find(&resolver->flow, "PWD", false)) {
        variable_assign(resolver, "PWD", value_unknown());
    }
    if (flow_find(&resolver->flow, "OLDPWD", false)) {
        variable_assign(resolver, "OLDPWD", value_unknown());
    }
}

/* Follows `pushd DIRECTORY` and a bare `popd`. Anything else rearranges the stack. */
static void use_stack(Resolver *resolver, const Values *words, bool pushes)
{
    Flow *flow = &resolver->flow;
    const ShellWord *target = words->count == 2 ? &words->items[1].word : NULL;
    if (pushes && target && !target->may_split && target->known_length &&
        !strchr("+-", target->text[0])) {
        PushedDirectory *pushed = ARENA_NEW(resolver->arena, PushedDirectory);
        *pushed = (PushedDirectory){flow->where, flow->pushed};
        move_to(resolver, destination(resolver, words));
        flow->pushed = pushed;
    } else if (!pushes && words->count == 1 && flow->pushed &&
               !variable_may_be_set(resolver, "DIRSTACK")) {
        move_to(resolver, flow->pushed->where);
        flow->pushed = flow->pushed->below;
    } else {
        move_to(resolver, follow(resolver, NULL));
        flow->previous = NULL;
        flow->pushed = NULL;
    }
}

Exits directory_change(Resolver *resolver, const Values *words)
{
    const Flow before = resolver->flow;
    const char *builtin = words->items[0].word.text;
    if (str_equal(builtin, "cd")) {
        move_to(resolver, destination(resolver, words));
    } else {
        use_stack(resolver, words, str_equal(builtin, "pushd"));
    }
    return (Exits){resolver->flow, before};
}
