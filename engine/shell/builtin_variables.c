/* The builtins that take the names of variables. */
#include "engine/shell/resolver.h"

#include <fnmatch.h>
#include <string.h>

static const char *text_at(const Values *words, size_t at)
{
    return at < words->count ? value_text(&words->items[at]) : "";
}

/* What the commands on standard input wrote. */
static Value input_value(const Resolver *resolver)
{
    Value value = value_unknown();
    value.sources = resolver->input;
    return value;
}

static void assign_named(Resolver *resolver, const char *text_or_null, Value value, bool array)
{
    const char *name = variable_named_by(resolver, text_or_null);
    if (text_or_null && name[0]) {
        const bool element = text_or_null[strlen(name)] == '[';
        (array || element ? variable_assign_array : variable_assign)(resolver, name, value);
    }
}

typedef struct {
    Text options; /* the letters after - */
    bool unusual; /* there is an option after which the value may not be assigned */
    bool local;
    bool exports;
} Declaration;

static bool has_option(const Declaration *declaration, const char *letters)
{
    return strpbrk(text_string(&declaration->options), letters) != NULL;
}

static void set_attributes(Resolver *resolver, const Declaration *declaration, const char *name)
{
    Binding binding = variable_binding(resolver, name);
    if (declaration->local) {
        binding.value = value_unknown();
        binding.associative = false;
    }
    binding.exported |= declaration->exports;
    binding.associative |= has_option(declaration, "A") && !binding.array && !declaration->unusual;
    binding.array |= has_option(declaration, "aA");
    binding.integer |= has_option(declaration, "i");
    binding.filtered |= has_option(declaration, "luc");
    flow_bind(resolver, &binding);
    if (declaration->local && resolver->call) {
        strings_push(resolver->arena, &resolver->call->locals, name);
    }
}

/* The value in a word that only became name=value by expansion. */
static Value value_after(Resolver *resolver, const Value *word, size_t equals_at)
{
    const bool exact = value_text(word) && word->word.text[equals_at - 1] != '+';
    Value value =
        exact ? value_literal(resolver->arena, word->word.text + equals_at + 1) : value_unknown();
    value.sources = word->sources;
    return value;
}

static void declare_value(Resolver *resolver, const Declaration *declaration, const char *name,
                          const Value *word, Value value)
{
    const Binding binding = variable_binding(resolver, name);
    const bool is_list = word->elements != NULL;
    const bool could_be_list =
        value.word.known_length ? value.word.text[0] == '(' : !value_text(&value) && !value.number;
    if (binding.array && !is_list && could_be_list) {
        resolver_set_opaque(resolver, "declares an array from text, which can run commands");
    }
    if (binding.integer) {
        arithmetic_evaluate_value(resolver, &value);
        value = value_number(true);
    } else if (declaration->unusual || binding.associative) {
        value = (Value){value_unknown().word, .sources = value.sources};
    }
    (is_list ? variable_assign_array : variable_assign)(resolver, name, value);
}

static void declare_one(Resolver *resolver, Declaration declaration, const Value *word)
{
    const char *text = word->word.text;
    const char *equals = memchr(text, '=', word->word.known_length);
    const bool is_named = (equals || value_text(word)) && !word->word.may_split;
    const size_t length = equals ? (size_t)(equals - text) : word->word.known_length;
    /* A subscript can hold an equals sign itself. */
    const bool subscripted = text[syntax_name_length(text)] == '[';
    const char *target = subscripted && !word->assigned ? value_text(word)
                                                        : str_copy_n(resolver->arena, text, length);
    const char *name = variable_named_by(resolver, is_named ? target : NULL);
    if (!name || !name[0]) {
        return;
    }
    if (subscripted) {
        text_add_char(&declaration.options, 'a');
    }
    declaration.unusual |= subscripted || !(str_equal(target, name) || word->assigned);
    set_attributes(resolver, &declaration, name);
    if (equals) {
        declare_value(resolver, &declaration, name, word,
                      word->assigned ? *word->assigned : value_after(resolver, word, length));
    }
    if (has_option(&declaration, "r")) {
        Binding binding = variable_binding(resolver, name);
        binding.filtered = true;
        flow_bind(resolver, &binding);
    }
}

void builtin_declare(Resolver *resolver, const Values *words)
{
    const char *builtin = words->items[0].word.text;
    const bool scoped = !str_equal(builtin, "export") && !str_equal(builtin, "readonly");
    Declaration declaration = {.options = text_new(resolver->arena)};
    text_add(&declaration.options, str_equal(builtin, "readonly") ? "r" : "");
    size_t at = 1;
    for (const char *text; (text = text_at(words, at)) && (text[0] == '-' || text[0] == '+');
         at++) {
        for (const char *letter = text + 1; text[0] == '-' && *letter; letter++) {
            if (!strchr(text_string(&declaration.options), *letter)) {
                text_add_char(&declaration.options, *letter);
            }
        }
        declaration.unusual |= text[0] == '+' || text[1 + strspn(text + 1, scoped ? "aAirx" : "")];
    }
    if (has_option(&declaration, "fF")) {
        resolver->hidden_calls = true; /* they are exported, or printed for another shell */
        return;
    }
    if (scoped && has_option(&declaration, "n")) {
        resolver_give_up(resolver, "makes one variable stand for another");
    }
    declaration.unusual |= str_equal(builtin, "local") && !resolver->call;
    declaration.local = scoped && resolver->function;
    declaration.exports = str_equal(builtin, "export") || has_option(&declaration, "x");
    for (; at < words->count; at++) {
        declare_one(resolver, declaration, &words->items[at]);
    }
}

void builtin_read(Resolver *resolver, const Values *words)
{
    const bool is_read = str_equal(words->items[0].word.text, "read");
    const char *valued = is_read ? "adinNptu" : "dnOsuCc";
    size_t at = 1;
    for (const char *text; (text = text_at(words, at)) && text[0] == '-'; at++) {
        const char *option = strpbrk(text, valued);
        if (!option) {
            continue;
        }
        const char *value = option[1] ? option + 1 : text_at(words, ++at);
        if (*option == 'a' || (at < words->count && words->items[at].word.may_split)) {
            assign_named(resolver, value, input_value(resolver), true);
        } else if (*option == 'C') {
            resolver_give_up(resolver, "has mapfile run a command");
        }
    }
    if (at >= words->count) {
        assign_named(resolver, is_read ? "REPLY" : "MAPFILE", input_value(resolver), !is_read);
    }
    for (; at < words->count; at++) {
        assign_named(resolver, text_at(words, at), input_value(resolver), !is_read);
    }
}

void builtin_getopts(Resolver *resolver, const Values *words)
{
    const size_t at = str_equal(text_at(words, 1), "--") ? 3 : 2;
    const bool shifted = at <= words->count && !text_at(words, at - 1);
    assign_named(resolver, shifted ? NULL : text_at(words, at), value_unknown(), false);
    variable_assign(resolver, "OPTARG", value_unknown());
}

static bool could_be(const Value *value, const char *text)
{
    const ShellWord *word = &value->word;
    if (word->kind == WORD_LITERAL) {
        return str_equal(word->text, text);
    }
    return !value->number && (fnmatch(word->pattern, text, 0) == 0 ||
                              (word->kind == WORD_COMPUTED && word->may_split && !value->solid));
}

/* Follows an option such as printf's -v, whose value names a variable. */
static void assign_by_option(Resolver *resolver, const Values *words, char letter)
{
    size_t at = 1;
    for (const char *text; (text = text_at(words, at)) && text[0] == '-' && text[1] != '-'; at++) {
        const char *option = strchr(text, letter);
        if (option) {
            const char *name = option[1] ? option + 1 : text_at(words, ++at);
            assign_named(resolver, name, value_unknown(), false);
        }
    }
    const Value *next = at < words->count ? &words->items[at] : NULL;
    if (next && !value_text(next) && !next->number && strchr("-*?[", next->word.pattern[0]) &&
        (next->word.may_split || at + 1 < words->count)) {
        variable_named_by(resolver, NULL);
    }
}

void builtin_printf(Resolver *resolver, const Values *words)
{
    assign_by_option(resolver, words, 'v');
    /* %n stores a count in the variable that its argument names. */
    const char *format = text_at(words, 1);
    for (const char *at = format ? strchr(format, '%') : NULL; at; at = strchr(at + 1, '%')) {
        at += 1 + strspn(at + 1, "-+ #'0123456789.*hlLjzt");
        if (*at == 'n') {
            variable_named_by(resolver, NULL);
        }
        if (*at == 'n' || !*at) {
            return;
        }
    }
}

void builtin_wait(Resolver *resolver, const Values *words)
{
    assign_by_option(resolver, words, 'p');
}

void builtin_unset(Resolver *resolver, const Values *words)
{
    for (size_t at = 1; at < words->count; at++) {
        const char *text = text_at(words, at);
        const Binding *function = text ? flow_find(&resolver->flow, text, true) : NULL;
        if (function) {
            Binding doubtful = *function;
            doubtful.perhaps = true;
            flow_bind(resolver, &doubtful);
        }
        const char *name = variable_named_by(resolver, text);
        if (name && name[0]) {
            Binding binding = variable_binding(resolver, name);
            binding.value = value_unknown();
            binding.associative &= !str_equal(name, text);
            flow_bind(resolver, &binding);
        }
    }
}

void builtin_let(Resolver *resolver, const Values *words)
{
    for (size_t at = 1; at < words->count; at++) {
        arithmetic_evaluate_value(resolver, &words->items[at]);
    }
}

/* test -v evaluates a subscript in the name after it. */
void builtin_test(Resolver *resolver, const Values *words)
{
    const size_t end = words->count - str_equal(words->items[0].word.text, "[");
    for (size_t at = 1; at < end; at++) {
        const Value *word = &words->items[at];
        const bool splits = word->word.kind == WORD_COMPUTED && word->word.may_split;
        /* Of three arguments, only the middle one can be an operator, and that is a binary one. */
        const bool is_operand = end == 4 && (at == 1 || !could_be(&words->items[1], "!"));
        if (splits && !word->number) {
            resolver_set_opaque(resolver, "gives test unquoted text that is not known, which can "
                                          "run commands");
        } else if (at + 1 < end && !is_operand && could_be(word, "-v")) {
            variable_named_by(resolver, text_at(words, at + 1));
        }
    }
}
