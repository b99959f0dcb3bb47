/* Reads an awk program for what reaches beyond its input: system(), pipes, redirected output and
 * getline from a file. Whatever it cannot follow is not Safe. */
#include "engine/risk/call.h"

#include <ctype.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct {
    Call *call;
    const char *at;
    bool after_value; /* so a slash divides, and does not start a regular expression */
    bool in_print;    /* so a > outside parentheses redirects */
    bool in_getline;  /* so a < names a file */
    bool continues;   /* the last token lets the statement go on after a newline */
    bool either_way;  /* after the last token, awks differ on what a slash means */
    bool ambiguous;   /* some slash could be read in another way */
    const char *last_string;
    size_t depth; /* of parentheses */
    size_t print_depth;
} Scanner;

/* The string that starts at `quote`, if any, may be a command. */
static void guess_string(Scanner *scanner, const char *quote)
{
    if (quote && *quote == '"') {
        guess_text(scanner->call,
                   str_copy_n(scanner->call->job->arena, quote + 1, strcspn(quote + 1, "\"")));
    }
}

static void runs_commands(Scanner *scanner)
{
    const char *next = scanner->at + strspn(scanner->at, "(& \t");
    guess_string(scanner, str_starts_with(next, "getline") ? scanner->last_string : next);
    scanner->last_string = NULL;
    call_runs_code(scanner->call, RISK_UNKNOWN, "runs commands from its program");
}

static void cannot_follow(Scanner *scanner)
{
    call_runs_code(scanner->call, RISK_CAUTION, "has a program that Bailiff cannot follow");
}

static void skip_quoted(Scanner *scanner)
{
    const char closing = *scanner->at++;
    bool in_bracket = false;
    while (*scanner->at && *scanner->at != closing && *scanner->at != '\n') {
        const char next = *scanner->at;
        /* In []], [^]] and [[:alpha:]] the first ] does not close. */
        in_bracket =
            next == '[' || (in_bracket && (next != ']' || strchr("[^:.=", scanner->at[-1])));
        scanner->at += next == '\\' && scanner->at[1] ? 2 : 1;
    }
    scanner->ambiguous |= closing == '/' && in_bracket;
    if (*scanner->at == closing) {
        scanner->at++;
    } else {
        cannot_follow(scanner);
    }
}

/* The file after > or <: a lone string is a path, and anything else could be any. */
static void read_file(Scanner *scanner, Role role)
{
    Arena *arena = scanner->call->job->arena;
    const char *at = scanner->at + strspn(scanner->at, "<> \t");
    const size_t length = *at == '"' ? strcspn(at + 1, "\"\\") : 0;
    ShellWord file = word_computed(arena, "", "a computed file");
    scanner->at = at;
    if (length && at[1 + length] == '"') {
        const char *after = at + length + 2;
        if (strchr(";})\n", after[strspn(after, " \t")])) {
            file = shell_literal(arena, str_copy_n(arena, at + 1, length));
        }
    }
    if (str_starts_with(file.text, "/inet")) {
        judge_host_name(scanner->call, "all");
    } else {
        judge_path(scanner->call, role, &file);
    }
}

static void read_name(Scanner *scanner)
{
    static const char *const KEYWORDS[] = {"print", "printf", "return", "in",
                                           "else",  "do",     "case",   NULL};
    static const char *const BARE[] = {"length",   "getline", "exit",  "next", "nextfile", "delete",
                                       "continue", "break",   "BEGIN", "END",  NULL};
    const size_t length = strspn(scanner->at, NAME_CHARACTERS);
    const char *name = str_copy_n(scanner->call->job->arena, scanner->at, length);
    scanner->at += length;
    scanner->after_value = str_index(KEYWORDS, name) < 0;
    scanner->either_way = str_index(BARE, name) >= 0;
    if (str_equal(name, "system")) {
        runs_commands(scanner);
    } else if (str_equal(name, "print") || str_equal(name, "printf")) {
        scanner->in_print = true;
        scanner->print_depth = scanner->depth;
    } else if (str_equal(name, "getline")) {
        scanner->in_getline = true;
    }
}

static void read_sign(Scanner *scanner)
{
    const char sign = *scanner->at++;
    const bool doubled = *scanner->at == sign;
    const bool steps = doubled && (sign == '+' || sign == '-');
    if (steps || (doubled && sign == '|')) {
        scanner->at++;
    } else if (sign == '|' || sign == '@') {
        runs_commands(scanner);
    } else if (sign == '>' && scanner->in_print && scanner->depth <= scanner->print_depth) {
        read_file(scanner, ROLE_WRITE);
    } else if (sign == '<' && scanner->in_getline) {
        read_file(scanner, ROLE_READ);
    } else if (sign == '(') {
        scanner->depth++;
    } else if (sign == ')' && scanner->depth) {
        scanner->depth--;
    } else if (sign == ';' || sign == '}' || (sign == '\n' && !scanner->continues)) {
        scanner->in_print = false;
        scanner->in_getline = false;
    }
    scanner->either_way = steps || sign == ')' || sign == '$' || sign == '.';
    scanner->after_value = steps ? scanner->after_value : sign == ')' || sign == ']';
    scanner->continues = strchr(",&|?:", sign) || (sign == '\n' && scanner->continues);
}

/* Awks differ on where a regular expression starts and ends: after `if (x)`, and with a slash in
 * brackets. A misread quote or # could hide the rest, so such a program gets a cruder test too. */
static bool may_be_misread(const char *program)
{
    for (const char *slash = strchr(program, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *next = slash + 1 + strcspn(slash + 1, "/\"#\n");
        const char *before = slash;
        while (before > program && isblank((unsigned char)before[-1])) {
            before--;
        }
        if ((*next == '"' || *next == '#') && before > program && before[-1] != '"') {
            return true;
        }
    }
    return false;
}

void judge_awk(Call *call, const char *program)
{
    Scanner scanner = {.call = call, .at = program};
    while (*scanner.at) {
        const char next = *scanner.at;
        scanner.ambiguous |= next == '/' && scanner.either_way;
        if (next == ' ' || next == '\t' || (next == '\\' && scanner.at[1] == '\n')) {
            scanner.at += next == '\\' ? 2 : 1;
        } else if (next == '#') {
            scanner.at += strcspn(scanner.at, "\n");
        } else if (next == '"' || (next == '/' && !scanner.after_value)) {
            scanner.last_string = scanner.at;
            skip_quoted(&scanner);
            scanner.after_value = true;
            scanner.either_way = false;
            scanner.continues = false;
        } else if (strchr(NAME_CHARACTERS, next)) {
            read_name(&scanner);
            scanner.continues = false;
        } else {
            read_sign(&scanner);
        }
    }
    if (scanner.ambiguous && (strstr(program, "system") || strpbrk(program, "|>")) &&
        may_be_misread(program)) {
        cannot_follow(&scanner);
    }
}
