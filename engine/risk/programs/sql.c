/* Finds the SQL statements that wipe data: DROP, TRUNCATE, and a DELETE that spares no row. */
#include "engine/risk/call.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* A word, a quoted text or one sign. It is empty at the end. */
typedef struct {
    const char *start;
    size_t length;
} Token;

typedef struct {
    const char *next;
    bool is_mysql; /* a backslash escapes a quote, and # starts a comment */
} Scanner;

static bool is_word_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || !isascii((unsigned char)letter);
}

static void skip_blanks(Scanner *scanner)
{
    for (const char *at = NULL; at != scanner->next;) {
        at = scanner->next;
        if (str_starts_with(at, "--") || (scanner->is_mysql && *at == '#')) {
            scanner->next += strcspn(at, "\n");
        } else if (str_starts_with(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            scanner->next = end ? end + 2 : at + strlen(at);
        } else {
            scanner->next += strspn(at, " \t\r\n\f");
        }
    }
}

static Token next_token(Scanner *scanner)
{
    skip_blanks(scanner);
    const char *start = scanner->next;
    const char *end = start + (*start != '\0');
    if (is_word_letter(*start)) {
        while (is_word_letter(*end)) {
            end++;
        }
    } else if (*start && strchr("'\"`", *start)) {
        while (*end && *end != *start) {
            end += scanner->is_mysql && end[0] == '\\' && end[1] ? 2 : 1;
        }
        end += *end != '\0';
    }
    scanner->next = end;
    return (Token){start, (size_t)(end - start)};
}

/* `words` are separated by spaces. */
static bool is_any(Token token, const char *words)
{
    while (*words) {
        const size_t length = strcspn(words, " ");
        if (length == token.length && strncasecmp(words, token.start, length) == 0) {
            return true;
        }
        words += length + (words[length] != '\0');
    }
    return false;
}

static bool ends_statement(Token token)
{
    return !token.length || is_any(token, "; \\ go");
}

/* WHERE true, WHERE 1 and WHERE 1 = 1 spare nothing. */
static bool condition_spares_rows(Scanner scanner)
{
    Token token = next_token(&scanner);
    while (is_any(token, "true 1 =")) {
        token = next_token(&scanner);
    }
    return !ends_statement(token);
}

/* Reads up to the DELETE's own condition, past any in brackets. */
static bool deletes_all(Scanner *scanner)
{
    size_t depth = 0;
    for (Token token = next_token(scanner); !ends_statement(token); token = next_token(scanner)) {
        if (depth == 0 && is_any(token, "where limit top")) {
            return is_any(token, "where") && !condition_spares_rows(*scanner);
        }
        if (is_any(token, ")") && depth-- == 0) {
            break;
        }
        depth += is_any(token, "(");
    }
    return true;
}

/* A client's own commands need no semicolon, so the word after the verb can show a statement too.
 */
static bool starts_wipe(Scanner *scanner, Token before, Token token)
{
    if (!is_any(token, "drop truncate delete") || is_any(before, "explain plan .")) {
        return false;
    }
    Scanner ahead = *scanner;
    const Token after = next_token(&ahead);
    const char *gap = before.start + before.length;
    const bool is_first = ends_statement(before) || is_any(before, "begin then else loop");
    const bool starts_line = memchr(gap, '\n', (size_t)(token.start - gap)) != NULL;
    if (is_any(token, "drop")) {
        return is_first || is_any(after, "table database schema keyspace column partition");
    }
    if (is_any(token, "truncate")) {
        return (is_first || starts_line || is_any(after, "table partition")) &&
               !is_any(after, "( , on");
    }
    return (is_first || is_any(after, "from")) && deletes_all(scanner);
}

static bool holds_wipe(const char *text, bool is_mysql)
{
    Scanner scanner = {text, is_mysql};
    Token before = {text, 0};
    for (Token token = next_token(&scanner); token.length; token = next_token(&scanner)) {
        if (starts_wipe(&scanner, before, token)) {
            return true;
        }
        before = token;
    }
    return false;
}

void judge_sql(Call *call, const char *text)
{
    if (holds_wipe(text, false) || holds_wipe(text, true)) {
        call_wipes(call, "deletes data for good");
    }
}
