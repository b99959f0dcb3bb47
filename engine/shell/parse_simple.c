/* Simple commands, and the assignments and arrays in them. */
#include "engine/shell/parser.h"

#include <string.h>

/* Where a word stands decides whether it can be an assignment. */
typedef enum { PLACE_COMMAND, PLACE_DECLARATION, PLACE_ELEMENT } Place;

static Word *parse_assignable(Parser *parser, Place place);

static const Word *parse_elements(Parser *parser)
{
    Word *first = NULL;
    Word **link = &first;
    scan_enter(parser);
    for (scan_newlines(parser); scan_sees_word(parser); scan_newlines(parser)) {
        *link = parse_assignable(parser, PLACE_ELEMENT);
        link = &(*link)->next;
    }
    scan_expect(parser, ")");
    scan_leave(parser);
    return first;
}

static void parse_assigned(Parser *parser, Assignment *assignment, Place place)
{
    WordDraft value = draft_start(parser);
    if (place != PLACE_ELEMENT && scan_take(parser, "(")) {
        assignment->elements = parse_elements(parser);
        if (!scan_sees_word(parser)) {
            return;
        }
        /* With more after it, the list is only text. */
        draft_add(parser, &value,
                  (Piece){PIECE_UNREADABLE, false, parser->text + value.start,
                          .length = parser->at - value.start});
    }
    parse_word_rest(parser, &value, DIALECT_PLAIN);
    assignment->value = draft_finish(parser, &value);
}

/* Declarations split their words at blanks first, so name[...] is theirs only if it is one word. */
static bool sees_subscript(Parser *parser, Place place)
{
    if (scan_peek(parser) != '[') {
        return false;
    }
    const char *rest = parser->text + parser->at;
    return place != PLACE_DECLARATION || str_starts_with(rest + strcspn(rest, "] \t\n;&|<>"), "]=");
}

static Word *parse_assignable(Parser *parser, Place place)
{
    WordDraft draft = draft_start(parser);
    Assignment found = {.name = place == PLACE_ELEMENT ? NULL : scan_name(parser)};
    const bool named = found.name && syntax_name_length(found.name);
    if ((named || !found.name) && sees_subscript(parser, place) && scan_take(parser, "[")) {
        found.subscript = parse_enclosed(parser, ']', QUOTING_WEAK);
    }
    if (named || found.subscript) {
        found.appends = scan_take(parser, "+=");
        if (found.appends || scan_take(parser, "=")) {
            Assignment *assignment = ARENA_NEW(parser->arena, Assignment);
            *assignment = found;
            parse_assigned(parser, assignment, place);
            draft.word->assignment = assignment;
            parser->plain = false;
            return draft_finish(parser, &draft);
        }
    }
    if (found.subscript) {
        /* It was read as a subscript, but is a glob, in which <( ) would run. */
        const char *text = parser->text + draft.start;
        const size_t length = parser->at - draft.start;
        const PieceKind kind = memchr(text, '(', length) ? PIECE_UNREADABLE : PIECE_UNCERTAIN;
        draft_add(parser, &draft, (Piece){kind, false, text, length, .inner = found.subscript});
    } else {
        parser->at = draft.start;
    }
    parse_word_rest(parser, &draft, DIALECT_PLAIN);
    return draft_finish(parser, &draft);
}

static bool takes_assignments(const Word *name)
{
    static const char *const BUILTINS[] = {"alias", "declare",  "eval",    "export", "let",
                                           "local", "readonly", "typeset", NULL};
    const char *text = syntax_bare_text(name);
    return text && str_index(BUILTINS, text) >= 0;
}

/* eval and let accept an array, but their other words are ordinary ones. */
static bool sees_array(Parser *parser)
{
    const char *rest = parser->text + parser->at;
    rest += syntax_name_length(rest);
    return str_starts_with(rest, "=(") || str_starts_with(rest, "+=(");
}

static Word *parse_argument(Parser *parser, const Word *name, bool declares)
{
    if (!declares) {
        return parse_word(parser, DIALECT_PLAIN);
    }
    const char *builtin = syntax_bare_text(name);
    if ((str_equal(builtin, "eval") || str_equal(builtin, "let")) && !sees_array(parser)) {
        return parse_word(parser, DIALECT_PLAIN);
    }
    return parse_assignable(parser, PLACE_DECLARATION);
}

Node *parse_simple(Parser *parser)
{
    const size_t start = parser->at;
    Node *node = parse_node(parser, NODE_SIMPLE);
    Word **next_assignment = &node->assignments;
    Word **next_word = &node->words;
    Redirection **next_redirection = &node->redirections;
    bool declares = false;

    for (;; node->span = scan_span(parser, start), scan_blanks(parser)) {
        *next_redirection = parse_redirection(parser);
        if (*next_redirection) {
            next_redirection = &(*next_redirection)->next;
        } else if (!scan_sees_word(parser)) {
            break;
        } else if (node->words) {
            Word *word = parse_argument(parser, node->words, declares);
            *next_word = word;
            next_word = &word->next;
        } else {
            Word *word = parse_assignable(parser, PLACE_COMMAND);
            if (word->assignment) {
                *next_assignment = word;
                next_assignment = &word->next;
            } else {
                node->words = word;
                next_word = &word->next;
                declares = takes_assignments(word);
            }
        }
    }
    const bool only_words = !node->assignments && !node->redirections;
    if (only_words && !node->words) {
        scan_unexpected(parser);
    } else if (only_words && !node->words->next && scan_take(parser, "(")) {
        scan_expect(parser, ")");
        return parse_function_body(parser, node->words);
    }
    return node;
}
