/* $x, $1, "$@" and the ${...} forms. */
#include "engine/shell/field.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

static bool means_all(const char *text)
{
    return (text[0] == '@' || text[0] == '*') && !text[1];
}

/* "@" or "*" when the parameter stands for a whole list, or NULL. */
static const char *list_symbol(const Parameter *parameter)
{
    const Piece *piece = parameter->subscript ? parameter->subscript->pieces : NULL;
    if (piece && piece->kind == PIECE_TEXT && !piece->next && means_all(piece->text)) {
        return piece->text;
    }
    return means_all(parameter->name) ? parameter->name : NULL;
}

static Value positional(Resolver *resolver, const char *digits)
{
    const Values *parameters = resolver->lost ? NULL : resolver->flow.parameters;
    const ShellWords *given = &resolver->context->parameters;
    int64_t position = 0;
    if (!str_to_number(digits, &position)) {
        return value_unknown();
    }
    if (!position) {
        const bool known = given->count && !given->items[0].may_split && !resolver->lost &&
                           !resolver->flow.forgotten &&
                           !variable_may_be_set(resolver, "BASH_ARGV0");
        return known ? value_from_word(&given->items[0]) : value_unknown();
    }
    if (!parameters || (uint64_t)position > parameters->count ||
        !afford_detail(resolver, (size_t)position)) {
        return value_unknown();
    }
    for (int64_t i = 0; i < position; i++) {
        if (parameters->items[i].word.may_split) {
            return (Value){value_unknown().word, .sources = parameters->items[i].sources};
        }
    }
    return parameters->items[position - 1];
}

static Value look_up(Resolver *resolver, const Parameter *parameter)
{
    const char *name = parameter->name;
    if (syntax_is_digit(name[0])) {
        return positional(resolver, name);
    }
    if (syntax_in_name(name[0])) {
        const Value value = variable_read(resolver, name);
        if (!parameter->subscript && !variable_binding(resolver, name).array) {
            return value;
        }
        Value element = value.number ? value_number(true) : value_unknown();
        element.sources = value.sources;
        element.elements = value.elements;
        return element;
    }
    Value value = name[0] && strchr("?$#!", name[0]) ? value_number(false) : value_unknown();
    value.elements = means_all(name) && !resolver->lost ? resolver->flow.parameters : NULL;
    return value;
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text <= SCHAR_MAX) {
        text++;
    }
    return !*text;
}

/* ${x#p} and ${x%p}, or with `operation` doubled the longest match. */
static Value trimmed(Resolver *resolver, const Value *value, const char *operation,
                     const ShellWord *pattern)
{
    const size_t length = value->word.known_length;
    if (!value_text(value) || pattern->kind == WORD_COMPUTED || pattern->kind == WORD_PIPE ||
        length > PATH_MAX ||
        !afford_detail(resolver, length * length * (strlen(pattern->pattern) + 1) / 8) ||
        !is_ascii(value->word.text) || strchr(pattern->pattern, '(')) {
        return value_unknown();
    }
    char *text = str_copy(resolver->arena, value->word.text);
    for (size_t i = 0; i <= length; i++) {
        const size_t removed = operation[1] ? length - i : i;
        if (operation[0] == '%') {
            if (fnmatch(pattern->pattern, text + length - removed, 0) == 0) {
                text[length - removed] = '\0';
                break;
            }
            continue;
        }
        text[removed] = '\0';
        const bool matches = fnmatch(pattern->pattern, text, 0) == 0;
        text[removed] = value->word.text[removed];
        if (matches) {
            return value_literal(resolver->arena, text + removed);
        }
    }
    return value_literal(resolver->arena, text);
}

/* ${x:-y}, ${x:=y}, ${x:?y} and ${x:+y}, with or without the colon. */
static Value alternative(Field *field, const Piece *piece, const Value *value, Value operand)
{
    const char *operation = piece->parameter->operation;
    const char kind = operation[strlen(operation) - 1];
    const char *text = value_text(value);
    const bool is_set = value->word.known_length || (text && operation[0] != ':');
    if (kind == '=' && !is_set && syntax_name_length(piece->parameter->name)) {
        variable_assign_perhaps(field->resolver, piece->parameter->name, operand);
    }
    if (kind == '?' || (is_set && kind != '+')) {
        return *value;
    }
    if (!is_set && !text) {
        return value->number && operand.number ? value_number(true) : value_unknown();
    }
    if (!is_set && kind == '+') {
        return value_literal(field->resolver->arena, "");
    }
    /* Unquoted, the operand's own quotes would decide how it splits. */
    const char *fixed = value_text(&operand);
    const bool inert = fixed && fixed[0] && !strpbrk(fixed, " \t\n*?[]\\~");
    return inert || (piece->quoted && fixed) ? operand : value_unknown();
}

static Value operate(Field *field, const Piece *piece, const Value *value)
{
    Resolver *resolver = field->resolver;
    const char *operation = piece->parameter->operation;
    if (str_equal(operation, ":")) {
        arithmetic_evaluate(resolver, piece->inner, false);
        return value_unknown();
    }
    const bool trims = operation[0] == '#' || operation[0] == '%';
    const Value operand = expand_whole(resolver, piece->inner, trims ? FIELD_PATTERN : FIELD_TEXT);
    Value result = value_unknown();
    if (trims) {
        result = trimmed(resolver, value, operation, &operand.word);
    } else if (strpbrk(operation, "-=?+")) {
        result = alternative(field, piece, value, operand);
    } else if (operation[0] == '@' && (!value_text(&operand) || strchr(operand.word.text, 'P'))) {
        resolver_set_opaque(resolver, "expands a value as a prompt, which can run commands");
    }
    if (operation[0] == '@' || operation[0] == '*') {
        flow_may_abandon_line(resolver);
    }
    result.sources = (ShellIndexes){0};
    resolver_add_sources(resolver, &result.sources, &value->sources);
    resolver_add_sources(resolver, &result.sources, &operand.sources);
    return result;
}

/* ${!x} takes a name, subscript and all, from a value. ${!x[@]} and ${!x*} only list names. */
static Value indirect(Resolver *resolver, const Piece *piece)
{
    const Parameter *parameter = piece->parameter;
    const bool lists_keys =
        list_symbol(parameter) && parameter->subscript && !parameter->operation[0];
    const bool lists_names = means_all(parameter->operation) && !piece->inner->pieces;
    if (!lists_keys && !lists_names) {
        resolver_set_opaque(resolver,
                            "takes a variable's name from a value, which can run commands");
    }
    if (strchr(parameter->operation, '=')) {
        flow_after_unseen_code(resolver);
    }
    const Binding *array = lists_keys ? flow_find(&resolver->flow, parameter->name, false) : NULL;
    Value value = array && array->array && !array->associative && !array->perhaps
                      ? value_number(false)
                      : value_unknown();
    value.word.may_split = true;
    return value;
}

static bool add_elements(Field *field, const Piece *piece, const Values *elements)
{

    if (!elements || !elements->count || field->mode != FIELD_WORDS ||
        !afford_detail(field->resolver, elements->count * sizeof(Value))) {
        return false;
    }
    for (size_t i = 0; i < elements->count; i++) {
        if (i) {
            field_break(field);
        }
        field_add_value(field, &elements->items[i], piece);
    }
    return true;
}

void parameter_expand(Field *field, const Piece *piece)
{
    Resolver *resolver = field->resolver;
    const Parameter *parameter = piece->parameter;
    const char *list = list_symbol(parameter);
    if (parameter->subscript && !list) {
        arithmetic_subscript(resolver, parameter->name, parameter->subscript);
    }
    Value value = look_up(resolver, parameter);
    if (!parameter->name[0]) {
        /* An error in bash 5.2. Later versions run ${ command; }. */
        resolver_set_opaque(resolver, "has a substitution that cannot be read before it runs");
        expand_text(resolver, piece->inner);
        flow_may_abandon_line(resolver);
    }
    if (parameter->prefix == '!') {
        value = indirect(resolver, piece);
    } else if (parameter->prefix == '#') {
        value = value_number(false);
        list = NULL;
    }
    const bool several = value.word.may_split || str_equal(list, "@");
    if (parameter->operation[0]) {
        value = operate(field, piece, &value);
    } else if (list && (several || !piece->quoted) && add_elements(field, piece, value.elements)) {
        return;
    }
    /* An operand can be "$@" itself. */
    value.word.may_split =
        several || (piece->inner && piece->inner->pieces && !value_text(&value) &&
                    memchr(piece->text, '@', piece->length));
    if (list && !several && piece->quoted) {
        value = (Value){value_unknown().word, .sources = value.sources};
    }
    field_add_value(field, &value, piece);
}
