/* $'...' and the backslash escapes in it. */
#include "engine/shell/parser.h"

#include <string.h>

enum { OCTAL = 8, HEXADECIMAL = 16, LAST_ASCII = 0x7f, CONTROL_BITS = 0x1f };

static unsigned digit_value(char digit)
{
    static const char DIGITS[] = "0123456789abcdef";
    const char *found = syntax_in_name(digit) ? strchr(DIGITS, digit | ('a' - 'A')) : NULL;
    return found ? (unsigned)(found - DIGITS) : HEXADECIMAL;
}

static uint32_t take_number(const char **rest, unsigned base, size_t most_digits)
{
    uint32_t number = 0;
    for (; most_digits && digit_value(**rest) < base; most_digits--) {
        number = number * base + digit_value(*(*rest)++);
    }
    return number;
}

/* Decodes what follows a backslash. False when that depends on the locale or on bash's version. */
static bool decode_escape(const char **rest, Text *decoded)
{
    static const char LETTERS[] = "abeEfnrtv\\'\"?";
    static const char MEANINGS[] = "\a\b\033\033\f\n\r\t\v\\'\"?";
    const char letter = **rest;
    const char *simple = strchr(LETTERS, letter);
    if (digit_value(letter) < OCTAL) {
        text_add_char(decoded, (char)take_number(rest, OCTAL, 3));
        return true;
    }
    const char following = *++*rest;
    if (simple) {
        text_add_char(decoded, MEANINGS[simple - LETTERS]);
    } else if (letter == 'x' && digit_value(following) < HEXADECIMAL) {
        text_add_char(decoded, (char)take_number(rest, HEXADECIMAL, 2));
    } else if ((letter == 'u' || letter == 'U') && digit_value(following) < HEXADECIMAL) {
        const uint32_t character = take_number(rest, HEXADECIMAL, letter == 'u' ? 4 : 8);
        text_add_char(decoded, (char)(character > LAST_ASCII ? '?' : character));
        return character <= LAST_ASCII;
    } else if (letter == 'c' && syntax_in_name(following)) {
        text_add_char(decoded, (char)(*(*rest)++ & CONTROL_BITS));
    } else {
        text_add_char(decoded, '\\');
        text_add_char(decoded, letter);
        return letter != 'c' && !(letter == 'x' && following == '{');
    }
    return true;
}

void parse_escaped_quotes(Parser *parser, WordDraft *draft, Quoting quoting)
{
    const char *opening = parser->text + parser->at;
    const char *rest = opening + 1;
    Text decoded = text_new(parser->arena);
    bool certain = true;
    while (*rest != '\'') {
        if (!rest[0] || !rest[1]) {
            scan_unclosed(parser, parser->at, "a single quote");
            return;
        }
        if (*rest++ == '\\') {
            certain &= decode_escape(&rest, &decoded);
        } else {
            text_add_char(&decoded, rest[-1]);
        }
    }
    const size_t length = (size_t)(rest + 1 - opening);
    parser->at += length;

    const char *text = text_string(&decoded); /* like bash, it ends at a decoded NUL */
    if (quoting != QUOTING_NONE && (!certain || strpbrk(text, "$`\\\"'}"))) {
        /* Bash expands the decoded text once more here. */
        draft_add(parser, draft, (Piece){PIECE_UNREADABLE, true, opening, .length = length});
    } else if (certain) {
        draft_add_text(parser, draft, text, strlen(text), true);
    } else {
        draft_add(parser, draft, (Piece){PIECE_UNCERTAIN, true, opening, .length = length});
    }
}
