/* Brace expansion: a{b,c} and {1..5}. It leaves `alternatives` empty if there is none. */
#include "engine/shell/resolver.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ALTERNATIVES = 1024, MOST_DIGITS = 15 };

/* One unquoted character, or a piece that braces do not look into. */
typedef struct {
    char character;
    const Piece *piece;
} Atom;

typedef VECTOR(Atom) Atoms;

/* What is left to expand: some atoms, and then more. */
typedef struct Rest {
    const Atom *start;
    const Atom *end;
    const struct Rest *then;
} Rest;

typedef struct {
    Resolver *resolver;
    Span span;
    Atoms done; /* the start of the word that is being made */
    Alternatives *alternatives;
    bool expanded;
    size_t depth;
} Braces;

typedef struct {
    int64_t from;
    int64_t to;
    int64_t step;
    int width;
    bool letters;
} Sequence;

static bool expand_rest(Braces *braces, Rest rest);

static void add_characters(Arena *arena, Atoms *atoms, const char *text)
{
    for (; *text; text++) {
        VECTOR_PUSH(arena, atoms, (Atom){*text, NULL});
    }
}

/* Braces are expanded in the text, so $x{a,b} reads the variables xa and xb. */
static bool extends_name(const Atom *atom, const Atom *end)
{
    const Parameter *parameter = atom->piece->parameter;
    return parameter && !parameter->braced && !atom->piece->quoted && atom + 1 < end &&
           syntax_name_length(parameter->name) && syntax_in_name(atom[1].character);
}

static bool finish_word(Braces *braces)
{
    Arena *arena = braces->resolver->arena;
    if (braces->alternatives->count == MOST_ALTERNATIVES ||
        !afford_detail(braces->resolver, cost_of_repeating(braces->span) / 4 + sizeof(Value))) {
        return false;
    }
    Piece head = {0};
    Piece *last = &head;
    for (size_t at = 0; at < braces->done.count; last = last->next) {
        const Atom *atoms = braces->done.items;
        last->next = ARENA_NEW(arena, Piece);
        if (atoms[at].piece) {
            if (extends_name(&atoms[at], atoms + braces->done.count)) {
                return false;
            }
            *last->next = *atoms[at++].piece;
            last->next->next = NULL;
            continue;
        }
        Text text = text_new(arena);
        while (at < braces->done.count && !atoms[at].piece) {
            text_add_char(&text, atoms[at++].character);
        }
        *last->next = (Piece){PIECE_TEXT, false, text_string(&text), .length = text.length};
    }
    VECTOR_PUSH(arena, braces->alternatives, head.next);
    return true;
}

/* The first `wanted` outside nested braces, or `end`. */
static const Atom *find_outermost(const Atom *atom, const Atom *end, char wanted)
{
    for (size_t open = 0; atom < end && (open || atom->character != wanted); atom++) {
        open += atom->character == '{';
        open -= open && atom->character == '}';
    }
    return atom;
}

/* The brace that closes `opening`: the first with a comma or .. before it. `end` if none does. */
static const Atom *find_closing(const Atom *opening, const Atom *end)
{
    size_t open = 0;
    bool separated = false;
    for (const Atom *atom = opening + 1; atom < end; atom++) {
        if (atom->character == '}' && !open && separated) {
            return atom;
        }
        open += atom->character == '{';
        open -= open && atom->character == '}';
        const bool dots = atom + 2 < end && atom[0].character == '.' && atom[1].character == '.' &&
                          atom[2].character != '}';
        separated |= !open && (atom->character == ',' || dots);
    }
    return end;
}

static bool take_integer(const char **text, int64_t *number, bool *padded)
{
    const char *digits = *text + (**text == '-' || **text == '+');
    const size_t length = strspn(digits, "0123456789");
    *number = strtoll(*text, NULL, 10);
    *padded |= digits[0] == '0' && length > 1 && **text != '+';
    *text = digits + length;
    return length && length <= MOST_DIGITS;
}

static bool read_sequence(const char *text, Sequence *sequence)
{
    const char *rest = text;
    bool padded = false;
    *sequence = (Sequence){.step = 1};
    if (isalpha((unsigned char)text[0]) && str_starts_with(text + 1, "..") &&
        isalpha((unsigned char)text[3])) {
        *sequence = (Sequence){text[0], text[3], 1, .letters = true};
        rest += strlen("a..z");
    } else {
        if (!take_integer(&rest, &sequence->from, &padded) || !str_starts_with(rest, "..")) {
            return false;
        }
        const int first_width = (int)(rest - text);
        const char *second = rest += 2;
        if (!take_integer(&rest, &sequence->to, &padded)) {
            return false;
        }
        const int second_width = (int)(rest - second);
        sequence->width = !padded ? 0 : first_width > second_width ? first_width : second_width;
    }
    if (str_starts_with(rest, "..")) {
        rest += 2;
        if (!take_integer(&rest, &sequence->step, &padded)) {
            return false;
        }
        sequence->step = sequence->step ? llabs(sequence->step) : 1;
    }
    return !*rest;
}

bool braces_only_count(const Word *word)
{
    const char *text = syntax_bare_text(word);
    if (!text || text[0] != '{') {
        return false;
    }
    const char *dots = text + 1 + strspn(text + 1, "0123456789");
    const size_t digits = str_starts_with(dots, "..") ? strspn(dots + 2, "0123456789") : 0;
    return dots > text + 1 && digits && str_equal(dots + 2 + digits, "}");
}

static bool expand_sequence(Braces *braces, const Sequence *sequence, const Rest *after)
{
    Arena *arena = braces->resolver->arena;
    if (sequence->letters && (sequence->from < 'a') != (sequence->to < 'a')) {
        resolver_set_opaque(braces->resolver, "builds shell syntax with braces"); /* a backtick */
        return false;
    }
    const size_t kept = braces->done.count;
    const int64_t direction = sequence->from <= sequence->to ? 1 : -1;
    for (int64_t at = sequence->from; (sequence->to - at) * direction >= 0;
         at += sequence->step * direction) {
        braces->done.count = kept;
        add_characters(arena, &braces->done,
                       sequence->letters ? str_format(arena, "%c", (char)at)
                                         : str_format(arena, "%0*" PRId64, sequence->width, at));
        if (!expand_rest(braces, *after)) {
            return false;
        }
    }
    return true;
}

static bool expand_group(Braces *braces, const Atom *opening, const Atom *closing,
                         const Rest *after)
{
    const size_t kept = braces->done.count;
    braces->expanded = true;
    if (find_outermost(opening + 1, closing, ',') == closing) {
        Text inside = text_new(braces->resolver->arena);
        for (const Atom *atom = opening + 1; atom < closing; atom++) {
            text_add_char(&inside, (char)(atom->piece ? '?' : atom->character));
        }
        Sequence sequence;
        return read_sequence(text_string(&inside), &sequence) &&
               expand_sequence(braces, &sequence, after);
    }
    for (const Atom *start = opening + 1, *comma; start <= closing; start = comma + 1) {
        comma = find_outermost(start, closing, ',');
        braces->done.count = kept;
        if (!expand_rest(braces, (Rest){start, comma, after})) {
            return false;
        }
    }
    return true;
}

static bool expand_rest(Braces *braces, Rest rest)
{
    for (const Rest *part = &rest; part; part = part->then) {
        for (const Atom *atom = part->start; atom < part->end; atom++) {
            /* A leading {} is left alone, for find and xargs. */
            const bool opens = atom->character == '{' && atom + 1 < part->end &&
                               (atom != part->start || atom[1].character != '}');
            if (!afford_detail(braces->resolver, opens ? (size_t)(part->end - atom) : 1)) {
                return false;
            }
            const Atom *closing = opens ? find_closing(atom, part->end) : part->end;
            if (closing < part->end) {
                const Rest after = {closing + 1, part->end, part->then};
                const bool listed = ++braces->depth <= SHELL_MAX_DEPTH &&
                                    expand_group(braces, atom, closing, &after);
                braces->depth--;
                return listed;
            }
            VECTOR_PUSH(braces->resolver->arena, &braces->done, *atom);
        }
    }
    return !braces->expanded || finish_word(braces);
}

bool braces_expand(Resolver *resolver, const Word *word, Alternatives *alternatives)
{
    Atoms atoms = {0};
    bool has_dollar = false;
    for (const Piece *piece = word->pieces; piece; piece = piece->next) {
        if (piece->kind == PIECE_TEXT && !piece->quoted) {
            add_characters(resolver->arena, &atoms, piece->text);
            has_dollar |= strstr(piece->text, "$,") || strstr(piece->text, "$}");
        } else {
            VECTOR_PUSH(resolver->arena, &atoms, (Atom){'\0', piece});
        }
    }
    Braces braces = {.resolver = resolver, .span = word->span, .alternatives = alternatives};
    const bool listed = expand_rest(&braces, (Rest){atoms.items, atoms.items + atoms.count, NULL});
    if (has_dollar && (braces.expanded || !listed)) {
        resolver_set_opaque(resolver, "builds shell syntax with braces"); /* as in {$,}{x@P} */
        return false;
    }
    return listed;
}
