/* Arithmetic is not computed. What matters is which variables it sets, and whether it could run
 * code: bash evaluates a variable's text as an expression, and a[$(command)] is one. */
#include "engine/shell/field.h"

#include <string.h>

static const char SPACES[] = " \t\n";

static void meet_unknown_text(Resolver *resolver)
{
    resolver_set_opaque(resolver,
                        "does arithmetic on text that is not known, which can run commands");
    flow_forget_values(resolver);
}

/* What follows a name and its subscript. */
static const char *past_subscript(Resolver *resolver, const char *rest)
{
    const char *start = rest;
    for (size_t open = 0; *rest && (open || (rest == start && *rest == '[')); rest++) {
        open += *rest == '[';
        open -= *rest == ']';
    }
    afford_upkeep(resolver, (size_t)(rest - start));
    return rest + strspn(rest, SPACES);
}

static bool is_update(const char *rest)
{
    static const char *const UPDATES[] = {
        "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="};
    for (size_t i = 0; i < COUNT_OF(UPDATES); i++) {
        if (str_starts_with(rest, UPDATES[i])) {
            return true;
        }
    }
    return false;
}

/* A number, and then the end of this assignment, so that nothing can fail before it is made. */
static bool is_safe_constant(const char *rest)
{
    rest += strspn(rest, SPACES);
    const size_t digits = rest[0] == '0' ? 1 : strspn(rest, "0123456789");
    rest += digits + strspn(rest + digits, SPACES);
    return digits && (!*rest || *rest == ',');
}

typedef struct {
    bool certainly;   /* everything so far was a plain name=number */
    bool incremented; /* the name follows ++ or -- */
} Evaluation;

static void use_name(Resolver *resolver, const char *name, const char *rest, Evaluation *evaluation)
{
    const bool subscripted = rest[0] == '[';
    rest = past_subscript(resolver, rest);
    const bool only_assigned = rest[0] == '=' && rest[1] != '=' && !evaluation->incremented;
    if (!only_assigned && !variable_read(resolver, name).number) {
        meet_unknown_text(resolver);
    }
    evaluation->certainly &= only_assigned && !subscripted && is_safe_constant(rest + 1);
    const Binding *binding = flow_find(&resolver->flow, name, false);
    if (evaluation->certainly) {
        variable_assign(resolver, name, value_number(false));
    } else if (only_assigned && !binding && !variable_may_be_set(resolver, name)) {
        variable_assign(resolver, name, value_number(true));
    } else if (only_assigned || evaluation->incremented || is_update(rest)) {
        variable_assign_perhaps(resolver, name, value_number(true));
    }
}

static bool is_operand_character(char character)
{
    return syntax_in_name(character) || character == MARK_NUMBER || character == '#';
}

void arithmetic_evaluate_text(Resolver *resolver, const char *text, bool certainly)
{
    if (strpbrk(text, "$`\\\2")) {
        meet_unknown_text(resolver);
        return;
    }
    Evaluation evaluation = {.certainly = certainly};
    for (const char *at = text; *at && !resolver->lost;) {
        size_t length = 0;
        while (is_operand_character(at[length])) {
            length++;
        }
        if (!length) {
            if (!strchr(SPACES, *at)) {
                evaluation.incremented = at > text && strchr("+-", *at) && at[-1] == *at;
                evaluation.certainly &= *at == '=' || *at == ',';
            }
            at++;
            continue;
        }
        const size_t name_length = syntax_name_length(at);
        if (name_length == length) {
            use_name(resolver, str_copy_n(resolver->arena, at, length), at + length, &evaluation);
        } else if (!syntax_is_digit(at[0]) && strspn(at, "\1#0123456789") < length) {
            meet_unknown_text(resolver); /* a name with a computed part */
        }
        at += length;
    }
}

void arithmetic_evaluate_value(Resolver *resolver, const Value *value)
{
    if (!value->number) {
        arithmetic_evaluate_text(resolver, value_text(value) ? value->word.text : "\2", false);
    }
}

ShellIndexes arithmetic_evaluate(Resolver *resolver, const Word *expression, bool certainly)
{
    const Value value = expand_whole(resolver, expression, FIELD_ARITHMETIC);
    flow_may_abandon_line(resolver);
    arithmetic_evaluate_text(resolver, value.word.text, certainly);
    return value.sources;
}

void arithmetic_subscript(Resolver *resolver, const char *array, const Word *subscript)
{
    const Binding *binding = flow_find(&resolver->flow, array, false);
    if (binding && binding->associative && !resolver->lost) {
        expand_text(resolver, subscript);
    } else {
        arithmetic_evaluate(resolver, subscript, false);
    }
}
