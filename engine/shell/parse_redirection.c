/* Redirections and here-documents. */
#include "engine/shell/parser.h"

#include <limits.h>
#include <string.h>

typedef struct {
    const char *symbol;
    RedirectKind kind;
    int descriptor;
} Operator;

/* Longest first. */
static const Operator OPERATORS[] = {
    {"<<<", REDIRECT_TEXT, 0},      {"<<-", REDIRECT_TEXT, 0},      {"<<", REDIRECT_TEXT, 0},
    {"<&", REDIRECT_DESCRIPTOR, 0}, {"<>", REDIRECT_WRITE, 0},      {"<", REDIRECT_READ, 0},
    {">>", REDIRECT_WRITE, 1},      {">&", REDIRECT_DESCRIPTOR, 1}, {">|", REDIRECT_WRITE, 1},
    {">", REDIRECT_WRITE, 1},       {"&>>", REDIRECT_WRITE, 1},     {"&>", REDIRECT_WRITE, 1},
};

static bool sees_angle(Parser *parser)
{
    const char next = scan_peek(parser);
    return (next == '<' || next == '>') && !scan_sees_word(parser);
}

/* Takes the 2 of 2> or the {name} of {name}>, if that is what comes next. */
static bool take_descriptor(Parser *parser, Redirection *redirection)
{
    const size_t start = parser->at;
    if (syntax_is_digit(scan_peek(parser))) {
        int64_t number = 0;
        if (str_to_number(scan_name(parser), &number) && number <= INT_MAX && sees_angle(parser)) {
            redirection->descriptor = (int)number;
            return true;
        }
    } else if (scan_take(parser, "{")) {
        const char *name = scan_name(parser);
        if (syntax_name_length(name) && scan_take(parser, "}") && sees_angle(parser)) {
            redirection->descriptor = -1;
            redirection->variable = name;
            return true;
        }
        /* {name[subscript]}> evaluates its subscript. */
        const char *rest = parser->text + parser->at;
        parser->ambiguous |= name[0] && rest[0] == '[' && rest[strcspn(rest, "<> \t\n") - 1] == '}';
    }
    parser->at = start;
    return false;
}

static void expect_here_document(Parser *parser, Redirection *redirection, bool strips_tabs)
{
    HereDocument document = {.redirection = redirection, .strips_tabs = strips_tabs};
    Text delimiter = text_new(parser->arena);
    for (const Piece *piece = redirection->target->pieces; piece; piece = piece->next) {
        text_add_bytes(&delimiter, piece->text, piece->length);
        document.quoted |= piece->quoted;
        /* Bash rewrites substitutions and quotes nested in a delimiter before it compares. */
        parser->ambiguous |=
            piece->kind != PIECE_TEXT && (!piece->parameter || piece->parameter->braced ||
                                          memchr(piece->text, '\\', piece->length));
    }
    document.delimiter = text_string(&delimiter);
    redirection->target = ARENA_NEW(parser->arena, Word); /* the text may end before the body */
    VECTOR_PUSH(parser->arena, &parser->pending, document);
}

static const Word *parse_target(Parser *parser, RedirectKind kind)
{
    scan_blanks(parser);
    if (kind == REDIRECT_DESCRIPTOR && scan_peek(parser) == '-') {
        WordDraft draft = draft_start(parser); /* this dash is a word, whatever follows it */
        draft_add_text(parser, &draft, parser->text + parser->at++, 1, false);
        return draft_finish(parser, &draft);
    }
    if (kind != REDIRECT_DESCRIPTOR && take_descriptor(parser, &(Redirection){0})) {
        scan_unexpected(parser);
    }
    return parse_word(parser, DIALECT_PLAIN);
}

Redirection *parse_redirection(Parser *parser)
{
    Redirection found = {0};
    const bool numbered = take_descriptor(parser, &found);
    if (!sees_angle(parser) && !scan_sees(parser, "&>")) {
        return NULL;
    }
    const Operator *taken = OPERATORS;
    while (taken < &OPERATORS[COUNT_OF(OPERATORS) - 1] && !scan_sees(parser, taken->symbol)) {
        taken++;
    }
    scan_expect(parser, taken->symbol);
    parser->plain = false;

    Redirection *redirection = ARENA_NEW(parser->arena, Redirection);
    *redirection = found;
    redirection->kind = taken->kind;
    redirection->descriptor = numbered ? found.descriptor : taken->descriptor;
    redirection->here_string = str_equal(taken->symbol, "<<<");
    redirection->target = parse_target(parser, taken->kind);
    if (taken->kind == REDIRECT_TEXT && !redirection->here_string) {
        expect_here_document(parser, redirection, str_equal(taken->symbol, "<<-"));
    }
    return redirection;
}

/* Appends one line without its newline. Unless `quoted`, backslash-newline joins lines. */
static void take_line(Parser *parser, bool quoted, Text *body)
{
    for (;;) {
        const char *run = parser->text + parser->at;
        const size_t length = strcspn(run, quoted ? "\n" : "\n\\");
        text_add_bytes(body, run, length);
        parser->at += length;
        if (run[length] != '\\') {
            parser->at += run[length] == '\n';
            return;
        }
        const size_t escape_length = run[length + 1] ? 2 : 1;
        if (run[length + 1] != '\n') {
            text_add_bytes(body, run + length, escape_length);
        }
        parser->at += escape_length;
    }
}

/* Takes the next line into `body`, or returns false if it is the delimiter. */
static bool take_body_line(Parser *parser, const HereDocument *document, Text *body)
{
    const size_t source_start = parser->at;
    const size_t start = body->length;
    take_line(parser, document->quoted, body);
    const char *line = text_string(body) + start;
    const size_t tabs =
        document->strips_tabs && !str_equal(line, document->delimiter) ? strspn(line, "\t") : 0;
    if (tabs) {
        memmove(body->bytes + start, line + tabs, body->length - start - tabs);
        text_truncate(body, body->length - tabs);
    }
    size_t same = 0;
    while (line[same] && line[same] == document->delimiter[same]) {
        same++;
    }
    /* Inside $( ), the closing parenthesis may share the delimiter's line. */
    const bool closes = parser->in_substitution && strchr(line + same, ')');
    if (document->delimiter[same] || (line[same] && !closes)) {
        text_add_char(body, '\n');
        return true;
    }
    if (closes) {
        scan_reread(parser, parser->at - source_start);
        parser->ambiguous |= strncmp(parser->text + source_start + tabs, line, same) != 0;
        parser->at = parser->status == SHELL_OK ? source_start + tabs + same : parser->length;
    }
    text_truncate(body, start);
    return false;
}

static const Word *parse_body(Parser *parser, const HereDocument *document)
{
    WordDraft draft = draft_start(parser);
    Text body = text_new(parser->arena);
    bool open = true;
    while (open && parser->at < parser->length) {
        open = take_body_line(parser, document, &body);
    }
    Piece whole = {PIECE_TEXT, true, text_string(&body), .length = body.length};
    if (!document->quoted) {
        Parser inner = scan_start_inner(parser, whole.text, whole.length, draft.start);
        const Word *word = parse_document_text(&inner);
        if (scan_finish_inner(parser, &inner)) {
            return word;
        }
        whole.kind = PIECE_UNREADABLE;
        whole.inner = word;
    }
    draft_add(parser, &draft, whole);
    return draft_finish(parser, &draft);
}

void parse_here_documents(Parser *parser)
{
    for (size_t i = 0; i < parser->pending.count; i++) {
        const HereDocument *document = &parser->pending.items[i];
        document->redirection->target = parse_body(parser, document);
    }
    parser->pending = (HereDocuments){0};
}
