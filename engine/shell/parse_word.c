/* Words, and the quoting inside them. */
#include "engine/shell/parser.h"

#include <string.h>

WordDraft draft_start(Parser *parser)
{
    return (WordDraft){.word = ARENA_NEW(parser->arena, Word), .start = parser->at};
}

Piece *draft_add(Parser *parser, WordDraft *draft, Piece piece)
{
    Piece *added = ARENA_NEW(parser->arena, Piece);
    *added = piece;
    *(draft->last ? &draft->last->next : &draft->word->pieces) = added;
    draft->last = added;
    return added;
}

static bool is_text(const Piece *piece, bool quoted)
{
    return piece && piece->kind == PIECE_TEXT && piece->quoted == quoted;
}

/* Borrows the text until draft_finish(). */
void draft_add_text(Parser *parser, WordDraft *draft, const char *text, size_t length, bool quoted)
{
    Piece *last = draft->last;
    if (last && is_text(last, quoted) && last->text + last->length == text) {
        last->length += length;
        return;
    }
    draft_add(parser, draft,
              (Piece){.kind = PIECE_TEXT, .quoted = quoted, .text = text, .length = length});
}

/* Makes one terminated piece of `first` and the like text that follows it. */
static void join_text(Arena *arena, Piece *first)
{
    size_t length = 0;
    Piece *after = first;
    for (; is_text(after, first->quoted); after = after->next) {
        length += after->length;
    }
    char *joined = arena_alloc(arena, length + 1);
    char *end = joined;
    for (const Piece *piece = first; piece != after; piece = piece->next) {
        memcpy(end, piece->text, piece->length);
        end += piece->length;
    }
    first->text = joined;
    first->length = length;
    first->next = after;
}

Word *draft_finish(Parser *parser, WordDraft *draft)
{
    for (Piece *piece = draft->word->pieces; piece; piece = piece->next) {
        if (piece->kind == PIECE_TEXT) {
            join_text(parser->arena, piece);
        }
    }
    draft->word->span = scan_span(parser, draft->start);
    return draft->word;
}

const char *syntax_bare_text(const Word *word)
{
    return is_text(word->pieces, false) && !word->pieces->next ? word->pieces->text : NULL;
}

/* Takes one character, and all that follow up to one of `stops`. */
static void take_run(Parser *parser, WordDraft *draft, const char *stops, bool quoted)
{
    const char *run = parser->text + parser->at;
    const size_t length = 1 + strcspn(run + 1, stops);
    draft_add_text(parser, draft, run, length, quoted);
    parser->at += length;
}

static void parse_backslash(Parser *parser, WordDraft *draft, Quoting quoting)
{
    static const char *const ESCAPABLE[] = {
        [QUOTING_DOUBLE] = "$`\\\"",
        [QUOTING_DOCUMENT] = "$`\\",
        [QUOTING_WEAK] = "$`\\\"}",
    };
    const char *backslash = parser->text + parser->at;
    if (!backslash[1]) {
        draft_add_text(parser, draft, backslash, 1, true);
        parser->at++;
        return;
    }
    const bool escapes = quoting == QUOTING_NONE || strchr(ESCAPABLE[quoting], backslash[1]);
    draft_add_text(parser, draft, escapes ? backslash + 1 : backslash, escapes ? 1 : 2, true);
    parser->at += 2;
}

void parse_single_quotes(Parser *parser, WordDraft *draft, Quoting quoting)
{
    const char *opening = parser->text + parser->at;
    const size_t length = strcspn(opening + 1, "'");
    if (!opening[length + 1]) {
        scan_unclosed(parser, parser->at, "a single quote");
        return;
    }
    parser->at += length + 2;
    if (quoting == QUOTING_NONE) {
        draft_add_text(parser, draft, opening + 1, length, true);
    } else if (strcspn(opening + 1, "'$`") < length) {
        draft_add(parser, draft, (Piece){PIECE_UNREADABLE, true, opening, .length = length + 2});
    } else if (strcspn(opening + 1, "'\\\"") < length) {
        draft_add(parser, draft, (Piece){PIECE_UNCERTAIN, true, opening, .length = length + 2});
    } else {
        draft_add_text(parser, draft, opening, length + 2, true);
    }
}

/* Parses the escape, quotation or expansion that starts here. False if none does. */
static bool parse_special(Parser *parser, WordDraft *draft, Quoting quoting)
{
    const char next = scan_peek(parser);
    const bool quotes_pair = quoting == QUOTING_NONE || quoting == QUOTING_WEAK;
    if (next == '\\') {
        parse_backslash(parser, draft, quoting);
    } else if (next == '$') {
        parse_dollar(parser, draft, quoting);
    } else if (next == '`') {
        parse_backticks(parser, draft, quoting);
    } else if (next == '\'' && quotes_pair) {
        parse_single_quotes(parser, draft, quoting);
    } else if (next == '"' && quotes_pair) {
        parse_double_quotes(parser, draft);
    } else if ((next == '<' || next == '>') && quoting == QUOTING_NONE &&
               scan_peek_second(parser) == '(') {
        parse_process_substitution(parser, draft);
    } else {
        return false;
    }
    return true;
}

void parse_double_quotes(Parser *parser, WordDraft *draft)
{
    const size_t start = parser->at++;
    if (scan_peek(parser) == '"') {
        draft_add_text(parser, draft, "", 0, true);
    }
    while (!scan_take(parser, "\"")) {
        if (!scan_peek(parser)) {
            scan_unclosed(parser, start, "a double quote");
            return;
        }
        if (!parse_special(parser, draft, QUOTING_DOUBLE)) {
            take_run(parser, draft, "\"\\$`", true);
        }
    }
}

Word *parse_document_text(Parser *parser)
{
    WordDraft draft = draft_start(parser);
    while (scan_peek(parser)) {
        Piece *complete = draft.last;
        if (!parse_special(parser, &draft, QUOTING_DOCUMENT)) {
            take_run(parser, &draft, "\\$`", true);
        }
        if (parser->status != SHELL_OK) {
            /* What came before is still walked, but half a tree must not be. */
            *(complete ? &complete->next : &draft.word->pieces) = NULL;
            break;
        }
    }
    return draft_finish(parser, &draft);
}

/* Stops before the first of `closers` that is outside any pair of `opener` and `closers[0]`. */
static void parse_until(Parser *parser, WordDraft *draft, char opener, const char *closers,
                        Quoting quoting)
{
    size_t open = 0;
    for (char next = scan_peek(parser); next; next = scan_peek(parser)) {
        if (!open && strchr(closers, next)) {
            return;
        }
        if (!parse_special(parser, draft, quoting)) {
            open += next == opener;
            open -= next == closers[0];
            take_run(parser, draft, "\\$`'\"<>()[]};", quoting != QUOTING_NONE);
        }
    }
}

Word *parse_enclosed(Parser *parser, char closer, Quoting quoting)
{
    const char closers[] = {closer, '\0'};
    const char *opener = closer == ')' ? "(" : closer == ']' ? "[" : "";
    WordDraft draft = draft_start(parser);
    scan_enter(parser);
    parse_until(parser, &draft, opener[0], closers, quoting);
    scan_leave(parser);
    Word *word = draft_finish(parser, &draft);
    if (!scan_take(parser, closers)) {
        scan_unclosed(parser, draft.start - 1, opener[0] ? opener : "${");
    }
    return word;
}

Word *parse_loop_expression(Parser *parser, char closer)
{
    WordDraft draft = draft_start(parser);
    parse_until(parser, &draft, '(', ");", QUOTING_WEAK);
    Word *word = draft_finish(parser, &draft);
    scan_expect(parser, (const char[]){closer, '\0'});
    return word;
}

static bool opens_group(const WordDraft *draft, Dialect dialect)
{
    if (dialect != DIALECT_PATTERN) {
        return dialect == DIALECT_REGEX;
    }
    return is_text(draft->last, false) &&
           strchr("?*+@!", draft->last->text[draft->last->length - 1]);
}

void parse_word_rest(Parser *parser, WordDraft *draft, Dialect dialect)
{
    for (;;) {
        if (parse_special(parser, draft, QUOTING_NONE)) {
            continue;
        }
        const char next = scan_peek(parser);
        if (next == '(' && opens_group(draft, dialect)) {
            const char *opening = parser->text + parser->at++;
            const Word *group = parse_enclosed(parser, ')', QUOTING_NONE);
            draft_add(parser, draft, (Piece){PIECE_UNCERTAIN, false, opening, 1, .inner = group});
        } else if (!scan_ends_word(next) || (next == '|' && dialect == DIALECT_REGEX)) {
            take_run(parser, draft, " \t\n;&|()<>\\$`'\"", false);
        } else {
            return;
        }
    }
}

Word *parse_word(Parser *parser, Dialect dialect)
{
    scan_blanks(parser);
    WordDraft draft = draft_start(parser);
    parse_word_rest(parser, &draft, dialect);
    if (!draft.last) {
        scan_unexpected(parser);
    }
    return draft_finish(parser, &draft);
}
