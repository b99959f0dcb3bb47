/* Word expansion: braces, then tildes and substitutions, then splitting and globs. */
#include "engine/shell/field.h"

#include <string.h>

/* Expands the ~ prefix that `text` starts with and returns its length, or 0 if there is none. */
static size_t add_tilde(Field *field, const char *text, bool ends_word, bool in_value)
{
    const size_t length = text[0] == '~' ? strcspn(text, "/:") : 0;
    if (!length || (!text[length] && !ends_word)) {
        return 0;
    }
    const char *name = length == 1 ? "HOME" : length == 2 && text[1] == '+' ? "PWD" : NULL;
    /* Outside a value, quotes after a colon decide whether the ~ before it expands. */
    const bool certain = name && (in_value || text[length] != ':');
    const Value value = certain ? variable_peek(field->resolver, name) : value_unknown();
    field_add_value(field, &value, &(Piece){.quoted = true, .text = text, .length = length});
    return length;
}

/* Unquoted text, in which ~ counts at the start of a word, and in a value also after a colon. */
static void add_bare_text(Field *field, const Piece *piece, bool starts_word, bool in_value)
{
    const char *text = piece->text;
    if (!strchr(text, '~')) {
        field_add_text(field, text, piece->length, false);
        return;
    }
    for (bool may_expand = starts_word, first = starts_word; *text; may_expand = true) {
        text += may_expand ? add_tilde(field, text, !piece->next, in_value) : 0;
        const bool at_name = first && field->mode == FIELD_WORDS;
        size_t length = strcspn(text, !in_value ? "" : at_name ? "=" : ":");
        length += text[length] != '\0';
        field_add_text(field, str_copy_n(field->resolver->arena, text, length), length, false);
        text += length;
        first = false;
    }
}

static Value pipe_value(Resolver *resolver, const Piece *piece)
{
    Value value = {.word = {WORD_PIPE, "/dev/fd/...", "/dev/fd/*", strlen("/dev/fd/"), .span = {0}},
                   .solid = true};
    if (piece->kind == PIECE_READ_PIPE) {
        walk_subshell(resolver, piece->body, &value.sources);
    } else {
        VECTOR_PUSH(resolver->arena, &resolver->readers, (Reader){piece->body, resolver->flow});
    }
    return value;
}

static void add_expansion(Field *field, const Piece *piece)
{
    Resolver *resolver = field->resolver;
    Piece spelling = *piece;
    Value value = value_unknown();
    if (piece->kind == PIECE_ARITHMETIC) {
        value = value_number(true);
        value.sources = arithmetic_evaluate(resolver, piece->inner, false);
    } else if (piece->kind == PIECE_COMMAND) {
        value = substitution_output(resolver, piece->body);
        if (value.word.may_split && (piece->quoted || field->mode != FIELD_WORDS)) {
            value =
                (Value){value_unknown().word, .sources = value.sources}; /* lines, kept together */
        }
    } else if (piece->kind == PIECE_READ_PIPE || piece->kind == PIECE_WRITE_PIPE) {
        value = pipe_value(resolver, piece);
        spelling.quoted = true;
    } else if (piece->inner) {
        value.sources = expand_text(resolver, piece->inner).sources;
    }
    if (piece->kind == PIECE_UNREADABLE) {
        resolver_set_opaque(resolver, "has a substitution that cannot be read before it runs");
        if (piece->body) {
            walk_subshell(resolver, piece->body, &value.sources);
        }
    }
    field_add_value(field, &value, &spelling);
}

static void add_pieces(Field *field, const Piece *first, bool in_value)
{
    for (const Piece *piece = first; piece; piece = piece->next) {
        if (piece->kind == PIECE_PARAMETER) {
            parameter_expand(field, piece);
        } else if (piece->kind != PIECE_TEXT) {
            add_expansion(field, piece);
        } else if (piece->quoted) {
            field_add_text(field, piece->text, piece->length, true);
        } else {
            add_bare_text(field, piece, piece == first, in_value);
        }
    }
}

/* Most words are one piece of text that expands to itself. */
static bool is_fixed(const Piece *piece)
{
    return piece && piece->kind == PIECE_TEXT && !piece->next &&
           (piece->quoted || !strpbrk(piece->text, "*?[{~"));
}

static Value fixed_value(Resolver *resolver, const Word *word)
{
    Value value = value_literal(resolver->arena, word->pieces->text);
    value.word.span = word->span;
    return value;
}

Value expand_whole(Resolver *resolver, const Word *word, FieldMode mode)
{
    if (is_fixed(word->pieces)) {
        return fixed_value(resolver, word);
    }
    Field field = field_new(resolver, mode, word->span, NULL);
    add_pieces(&field, word->pieces, mode == FIELD_ASSIGNED);
    return field_take(&field);
}

Value expand_text(Resolver *resolver, const Word *word)
{
    return expand_whole(resolver, word, FIELD_TEXT);
}

static Value expand_array(Resolver *resolver, const Assignment *assignment)
{
    Values *elements = ARENA_NEW(resolver->arena, Values);
    bool in_order = true;
    for (const Word *word = assignment->elements; word; word = word->next) {
        if (word->assignment) {
            arithmetic_subscript(resolver, assignment->name, word->assignment->subscript);
            VECTOR_PUSH(resolver->arena, elements, expand_text(resolver, word->assignment->value));
            in_order = false;
        } else {
            expand_words(resolver, word, elements);
        }
    }
    Value array = value_any_of(elements).number ? value_number(true) : value_unknown();
    for (size_t i = 0; i < elements->count; i++) {
        resolver_add_sources(resolver, &array.sources, &elements->items[i].sources);
    }
    array.elements = in_order ? elements : NULL;
    return array;
}

/* What the variable holds after +=. */
static Value appended(Resolver *resolver, const Assignment *assignment, const Value *more)
{
    const Value old = variable_read(resolver, assignment->name);
    const Binding binding = variable_binding(resolver, assignment->name);
    if (binding.integer) {
        arithmetic_evaluate_value(resolver, &old);
        return *more;
    }
    const Piece spelling = {.quoted = true, .text = "...", .length = 3};
    const Value unknown = value_unknown();
    const bool scalar = assignment->value && !assignment->subscript && !binding.array;
    Field field = field_new(resolver, FIELD_TEXT, more->word.span, NULL);
    field_add_value(&field, scalar ? &old : &unknown, &spelling);
    field_add_value(&field, more, &spelling);
    return field_take(&field);
}

Value expand_assigned(Resolver *resolver, const Assignment *assignment)
{
    const Value value = assignment->value
                            ? expand_whole(resolver, assignment->value, FIELD_ASSIGNED)
                            : expand_array(resolver, assignment);
    if (assignment->subscript) {
        arithmetic_subscript(resolver, assignment->name, assignment->subscript);
    }
    return assignment->appends ? appended(resolver, assignment, &value) : value;
}

static bool has_braces(const Word *word)
{
    for (const Piece *piece = word->pieces; piece; piece = piece->next) {
        if (piece->kind == PIECE_TEXT && !piece->quoted && strchr(piece->text, '{')) {
            return true;
        }
    }
    return false;
}

/* name=value as the argument of declare and its like, which is not split. */
static void expand_declared(Resolver *resolver, const Word *word, Values *fields)
{
    const Assignment *assignment = word->assignment;
    Value *assigned = ARENA_NEW(resolver->arena, Value);
    *assigned = expand_assigned(resolver, assignment);
    if (assignment->value && has_braces(assignment->value)) {
        *assigned = (Value){value_unknown().word, .sources = assigned->sources};
    }
    Field field = field_new(resolver, FIELD_TEXT, word->span, NULL);
    const char *name =
        str_format(resolver->arena, "%s%s=", assignment->name, assignment->subscript ? "[0]" : "");
    field_add_text(&field, name, strlen(name), true);
    const char *spelling = assignment->value ? assigned->word.text : "(...)";
    field_add_value(&field, assigned,
                    &(Piece){.quoted = true, .text = spelling, .length = strlen(spelling)});
    Value declared = field_take(&field);
    declared.assigned = assigned;
    declared.elements = assignment->value ? NULL : ARENA_NEW(resolver->arena, Values);
    VECTOR_PUSH(resolver->arena, fields, declared);
}

/* Stands for the words of a brace expansion that is too large to list. */
static Value unlisted_words(Resolver *resolver, const Word *word)
{
    const Value whole = expand_text(resolver, word);
    Value value = braces_only_count(word) ? value_number(false) : value_unknown();
    value.word.text = whole.word.text;
    value.word.span = word->span;
    value.word.may_split = true;
    value.sources = whole.sources;
    return value;
}

static void add_word(Resolver *resolver, const Piece *pieces, Span span, bool in_value,
                     Values *fields)
{
    Field field = field_new(resolver, FIELD_WORDS, span, fields);
    add_pieces(&field, pieces, in_value);
    field_break(&field);
}

/* Bash expands ~ in any argument that looks like an assignment. */
static bool looks_like_assignment(const Piece *first)
{
    const size_t length =
        first && first->kind == PIECE_TEXT && !first->quoted ? syntax_name_length(first->text) : 0;
    return length && (first->text[length] == '=' || str_starts_with(first->text + length, "+="));
}

void expand_words(Resolver *resolver, const Word *word, Values *fields)
{
    Alternatives alternatives = {0};
    if (is_fixed(word->pieces)) {
        VECTOR_PUSH(resolver->arena, fields, fixed_value(resolver, word));
    } else if (word->assignment) {
        expand_declared(resolver, word, fields);
    } else if (has_braces(word) && !braces_expand(resolver, word, &alternatives)) {
        VECTOR_PUSH(resolver->arena, fields, unlisted_words(resolver, word));
    } else if (!alternatives.count) {
        add_word(resolver, word->pieces, word->span, looks_like_assignment(word->pieces), fields);
    } else {
        for (size_t i = 0; i < alternatives.count; i++) {
            add_word(resolver, alternatives.items[i], word->span, false, fields);
        }
    }
}
