/* Secrets that are known by what comes before them: NAME=value, "name": "value", --name value. */
#include "engine/store/masking/secret_scan.h"

#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 64, MOST_REFERENCES = 64, LONGEST_QUOTED_VALUE = 1024 };

/* Short options that take a secret, for one program only. */
typedef struct {
    const char *program;
    const char *option;
    bool attached;   /* the value follows with no space */
    bool after_user; /* the value is user:password */
} SecretOption;

static const SecretOption SECRET_OPTIONS[] = {
    {"curl", "-u", false, true},       {"curl", "--user", false, true},
    {"curl", "-U", false, true},       {"curl", "--proxy-user", false, true},
    {"mysql", "-p", true, false},      {"mysqldump", "-p", true, false},
    {"mysqladmin", "-p", true, false}, {"mariadb", "-p", true, false},
    {"sshpass", "-p", false, false},   {"redis-cli", "-a", false, false},
    {"login", "-p", false, false}, /* of docker, podman, helm and their like */
};

static const char *const AUTHORIZATION_SCHEMES[] = {"Bearer ", "Basic ", "Token ", "Bot ", NULL};

/* A use of $NAME, where the name is secret-like. */
typedef struct {
    Span name;
    bool runs; /* it stands where a program or a script does */
} Reference;

/* Follows the shell's quoting from left to right, for as long as that is simple. */
typedef struct {
    size_t at;
    char quote;
    bool lost;
    bool in_arguments; /* past the assignments that start a command */
    size_t word_start;
} Quoting;

typedef struct {
    Scan *scan;
    Quoting quoting;
    VECTOR(Reference) references;
    const char *program; /* the last one of SECRET_OPTIONS in this command, or NULL */
} Reader;

static bool is_variable_character(char character)
{
    return char_is_alphanumeric(character) || character == '_';
}

static bool is_name_character(char character)
{
    return is_variable_character(character) || character == '-' || character == '.';
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static bool span_is(const Scan *scan, Span span, const char *expected)
{
    return span.end - span.start == strlen(expected) && scan_has(scan, span.start, expected);
}

static bool span_is_secret_name(const Scan *scan, Span name)
{
    const size_t length = name.end - name.start;
    return length <= LONGEST_NAME && name_is_secret(scan->bytes + name.start, length);
}

static bool stands_as_code(const Scan *scan, size_t at)
{
    static const char *const RUNNERS[] = {"eval", "exec", "-c",   "-e",    "source", "env",
                                          "sudo", "then", "else", "xargs", "do",     NULL};
    while (at > 0 && char_is_in(scan->bytes[at - 1], " \t\"'")) {
        at--;
    }
    Span word = {at, at};
    while (word.start > 0 && at - word.start < LONGEST_NAME &&
           is_name_character(scan->bytes[word.start - 1])) {
        word.start--;
    }
    for (const char *const *runner = RUNNERS; *runner; runner++) {
        if (span_is(scan, word, *runner)) {
            return true;
        }
    }
    return at == 0 || char_is_in(scan->bytes[at - 1], ";&|(`{\n");
}

static void collect_references(Reader *reader)
{
    const Scan *scan = reader->scan;
    for (size_t at = 0; at < scan->length && reader->references.count <= MOST_REFERENCES; at++) {
        if (scan->bytes[at] == '$') {
            const size_t start = at + 1 + (scan_at(scan, at + 1) == '{');
            const Span name = {start, scan_skip(scan, start, is_variable_character)};
            if (span_is_secret_name(scan, name)) {
                VECTOR_PUSH(scan->arena, &reader->references,
                            (Reference){name, stands_as_code(scan, at)});
            }
        }
    }
}

typedef enum { USE_NONE, USE_AS_DATA, USE_AS_CODE } Use;

static Use variable_use(const Reader *reader, Span name)
{
    const char *bytes = reader->scan->bytes;
    const size_t length = name.end - name.start;
    Use use = reader->references.count > MOST_REFERENCES ? USE_AS_CODE : USE_NONE;
    for (size_t i = 0; use != USE_AS_CODE && i < reader->references.count; i++) {
        const Reference *reference = &reader->references.items[i];
        if (reference->name.end - reference->name.start == length &&
            memcmp(bytes + reference->name.start, bytes + name.start, length) == 0) {
            use = reference->runs ? USE_AS_CODE : USE_AS_DATA;
        }
    }
    return use;
}

static void end_word(const Scan *scan, Quoting *quoting)
{
    const Span word = {quoting->word_start, quoting->at};
    const size_t name_end = scan_skip(scan, word.start, is_variable_character);
    const bool assigns = name_end > word.start && scan_at(scan, name_end) == '=';
    if (word.end > word.start && !assigns && !span_is(scan, word, "export")) {
        quoting->in_arguments = true;
    }
    quoting->word_start = quoting->at + 1;
}

static void follow_unquoted(const Scan *scan, Quoting *quoting, char character)
{
    if (character == '\'' || character == '"') {
        quoting->quote = character;
    } else if (is_blank(character)) {
        end_word(scan, quoting);
    } else if (char_is_in(character, ";&|\n")) {
        *quoting = (Quoting){.at = quoting->at, .word_start = quoting->at + 1};
    } else {
        quoting->lost = char_is_in(character, "#<>([");
    }
}

static void follow_quoting(const Scan *scan, Quoting *quoting, size_t until)
{
    for (; quoting->at < until && !quoting->lost; quoting->at++) {
        const char character = scan->bytes[quoting->at];
        const char next = scan_at(scan, quoting->at + 1);
        if (character == quoting->quote) {
            quoting->quote = '\0';
        } else if (quoting->quote == '\'') {
            continue;
        } else if (character == '\\') {
            quoting->at++;
        } else if (character == '`' || (character == '$' && char_is_in(next, "({['"))) {
            quoting->lost = true;
        } else if (!quoting->quote) {
            follow_unquoted(scan, quoting, character);
        }
    }
}

typedef enum { AFTER_ASSIGNMENT, AFTER_OPTION, AFTER_LABEL } Lead;

/* The end of a quoted value that may be masked whole, spaces and all, or 0. In code that takes a
 * quote that really opens here, and a value that nothing will read as a command: `eval` and `ssh`
 * would find one in the argument TOKEN='x rm y'. */
static size_t whole_quote_end(Reader *reader, Span name, Lead lead, size_t opening)
{
    const Scan *scan = reader->scan;
    const char quote = scan->bytes[opening];
    const char *refused = "\n";
    if (scan->may_be_code) {
        Quoting *quoting = &reader->quoting;
        follow_quoting(scan, quoting, opening);
        const bool sets_variable = lead == AFTER_ASSIGNMENT && !quoting->in_arguments &&
                                   quoting->word_start == name.start &&
                                   variable_use(reader, name) == USE_NONE;
        if (quoting->lost || quoting->quote || quoting->at != opening ||
            !(sets_variable || lead == AFTER_OPTION)) {
            return 0;
        }
        refused = !sets_variable ? "\n;&|<>()$`\\/" : quote == '"' ? "\n$`\\" : "\n";
    }
    for (size_t at = opening + 1; at < scan->length && at - opening < LONGEST_QUOTED_VALUE; at++) {
        if (scan->bytes[at] == quote) {
            return at;
        }
        if (char_is_in(scan->bytes[at], refused)) {
            break;
        }
    }
    return 0;
}

static size_t skip_quote(const Scan *scan, size_t at)
{
    const size_t quote = at + (scan_at(scan, at) == '\\');
    return char_is_in(scan_at(scan, quote), "'\"") ? quote + 1 : at;
}

static size_t skip_scheme(const Scan *scan, size_t at)
{
    for (const char *const *scheme = AUTHORIZATION_SCHEMES; *scheme; scheme++) {
        const size_t length = strlen(*scheme);
        if (scan->length - at >= length && strncasecmp(scan->bytes + at, *scheme, length) == 0) {
            return scan_skip(scan, at + length, is_blank);
        }
    }
    return at;
}

static bool is_placeholder(const Scan *scan, Span value)
{
    static const char *const WORDS[] = {"true", "false", "null", "True", "False", "None", NULL};
    for (const char *const *word = WORDS; *word; word++) {
        if (span_is(scan, value, *word)) {
            return true;
        }
    }
    size_t at = value.start;
    while (at < value.end && char_is_in(scan->bytes[at], "*?,.:= ")) {
        at++;
    }
    return at == value.end;
}

/* In x-token:abc@a.test/r, the owner must still see where the command connects. */
static size_t end_before_host(const Scan *scan, Span value)
{
    bool has_separator = false;
    for (size_t at = value.end; at > value.start; at--) {
        if (scan->bytes[at - 1] == '@' && has_separator) {
            return at - 1;
        }
        has_separator = has_separator || char_is_in(scan->bytes[at - 1], "./:");
    }
    return value.end;
}

/* Masks the value at `at` if it is a literal. Returns where to read on. */
static size_t mask_value(Reader *reader, Span name, Lead lead, size_t at)
{
    Scan *scan = reader->scan;
    const size_t start = skip_quote(scan, at);
    const size_t quote_end = start == at + 1 ? whole_quote_end(reader, name, lead, at) : 0;
    Span value = {start, quote_end};
    if (!quote_end) {
        /* `env TOKEN=Basic rm` runs rm, so only a header has a scheme. */
        value.start = lead == AFTER_LABEL ? skip_scheme(scan, start) : start;
        value.end = scan_skip(scan, value.start, char_is_plain);
    }
    const char *bytes = scan->bytes + value.start;
    const bool is_expression = start == at && char_is_in(scan_at(scan, value.end), "([");
    if (is_placeholder(scan, value) || looks_like_path(bytes, value.end - value.start) ||
        (scan->may_be_code && (is_expression || (lead == AFTER_OPTION && bytes[0] == '-') ||
                               variable_use(reader, name) == USE_AS_CODE))) {
        return value.end;
    }
    scan_add(scan, value.start, scan->may_be_code ? end_before_host(scan, value) : value.end);
    return value.end;
}

static size_t mask_option_value(Reader *reader, const SecretOption *option, Span word)
{
    const Scan *scan = reader->scan;
    size_t at = word.start + strlen(option->option);
    if (at == word.end && !option->attached) {
        at = scan_at(scan, at) == '=' ? at + 1 : scan_skip(scan, at, is_blank);
    } else if (option->option[1] == '-') {
        return word.end; /* a longer option, such as --user-agent */
    }
    if (option->after_user) {
        at = skip_quote(scan, at);
        while (char_is_plain(scan_at(scan, at)) && scan->bytes[at] != ':') {
            at++;
        }
        if (scan_at(scan, at) != ':') {
            return at > word.end ? at : word.end;
        }
        at++;
    }
    reader->program = option->after_user ? reader->program : NULL; /* sshpass -p x ssh -p 22 */
    return mask_value(reader, word, AFTER_OPTION, at);
}

/* Returns where to read on. */
static size_t read_word(Reader *reader, Span word)
{
    const Scan *scan = reader->scan;
    for (size_t i = 0; i < COUNT_OF(SECRET_OPTIONS); i++) {
        const SecretOption *option = &SECRET_OPTIONS[i];
        if (scan->bytes[word.start] == option->program[0] && span_is(scan, word, option->program)) {
            reader->program = option->program;
        } else if (reader->program && str_equal(reader->program, option->program) &&
                   scan_has(scan, word.start, option->option)) {
            return mask_option_value(reader, option, word);
        }
    }
    const bool is_option = scan->bytes[word.start] == '-';
    const size_t sign = scan_skip(scan, skip_quote(scan, word.end), is_blank);
    const char mark = scan_at(scan, sign);
    const bool has_sign = (mark == '=' || mark == ':') && scan_at(scan, sign + 1) != mark;
    if (!(has_sign || is_option) || !span_is_secret_name(scan, word) ||
        char_is_in(scan_at(scan, word.start - 1), "${")) {
        return word.end;
    }
    if (!has_sign) {
        const size_t value = scan_skip(scan, word.end, is_blank);
        return value > word.end ? mask_value(reader, word, AFTER_OPTION, value) : word.end;
    }
    if (mark == '=' && sign == word.end) {
        return mask_value(reader, word, is_option ? AFTER_OPTION : AFTER_ASSIGNMENT, sign + 1);
    }
    const size_t value = scan_skip(scan, sign + 1, is_blank);
    /* Without a space, only a header: my-token:main is a refspec, and token = x is code. */
    const bool is_label =
        mark == ':' && (value > sign + 1 || char_is_upper(scan->bytes[word.start]));
    const bool is_literal = is_label || !scan->may_be_code || skip_quote(scan, value) > value;
    return is_literal ? mask_value(reader, word, AFTER_LABEL, value) : word.end;
}

void scan_for_named_values(Scan *scan)
{
    Reader reader = {.scan = scan};
    if (scan->may_be_code) {
        collect_references(&reader);
    }
    for (size_t at = 0; at < scan->length;) {
        const char character = scan->bytes[at];
        if (is_name_character(character)) {
            const Span word = {at, scan_skip(scan, at, is_name_character)};
            const size_t next = read_word(&reader, word);
            at = next > word.end ? next : word.end;
            continue;
        }
        if (char_is_in(character, ";|\n") && scan_at(scan, at - 1) != '\\') {
            reader.program = NULL;
        }
        at++;
    }
}
