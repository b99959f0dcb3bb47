#include "backends/windows/command_line.h"

#include "engine/base/utf8.h"
#include "engine/shell/shell.h"

#include <string.h>
#include <strings.h>

enum { MAX_LINE_UNITS = 32766, LAST_SINGLE_UNIT = 0xffff };

/* cmd.exe acts on these, some even between quotes, and again in each batch file that it calls. */
static const char CMD_SPECIAL[] = "\"%!^&|<>\r\n";

static bool is_whole_line(const ShellWords *words, const char *line)
{
    const char *rest = line + words->items[words->count - 1].span.end;
    return words->items[0].span.start == strspn(line, " \t\n") &&
           rest[strspn(rest, " \t\n")] == '\0';
}

bool windows_words(Arena *arena, const Host *host, const char *line, Strings *words, Error *error)
{
    const ShellContext context = {.directories = STRINGS(arena, host->cwd), .home = host->home};
    const ShellScript script = shell_read(arena, line, &context);
    const ShellWords *found = script.commands.count == 1 ? &script.commands.items[0].words : NULL;
    bool simple = script.status == SHELL_OK && script.plain && !script.opaque &&
                  script.variables.count == 0 && found && found->count > 0 &&
                  is_whole_line(found, line);
    for (size_t i = 0; simple && i < found->count; i++) {
        simple = found->items[i].kind == WORD_LITERAL;
        strings_push(arena, words, found->items[i].text);
    }
    return simple || error_set(error, "Windows has no bash, so a line must be one command without "
                                      "pipes, redirections, variables or unquoted wildcards");
}

static bool is_named(const char *name, const char *wanted)
{
    return strcasecmp(name, wanted) == 0;
}

static const char *file_name(const char *program)
{
    const char *name = program;
    for (const char *at = program; *at; at++) {
        name = strchr("/\\:", *at) ? at + 1 : name;
    }
    return name;
}

static bool check_program(const Strings *words, Error *error)
{
    const char *program = words->count > 0 ? words->items[0] : "";
    const char *name = file_name(program);
    const char *ending = strrchr(name, '.');
    if (*name == '\0' || strchr(program, '"')) {
        return error_set(error, "'%s' cannot be the name of a Windows program", program);
    }
    if (ending && (is_named(ending, ".bat") || is_named(ending, ".cmd"))) {
        return error_set(error, "%s is a batch file, which runs only through `cmd /c`", program);
    }
    const bool is_cmd = is_named(name, "cmd") || is_named(name, "cmd.exe");
    for (size_t i = 1; is_cmd && i < words->count; i++) {
        if (strpbrk(words->items[i], CMD_SPECIAL)) {
            return error_set(error,
                             "cmd.exe would reinterpret '%s': its arguments cannot hold a line "
                             "break or any of \" %% ! ^ & | < >",
                             words->items[i]);
        }
    }
    return true;
}

/* Backslashes are doubled only before a quote, the closing one included. */
static void add_quoted(Text *line, const char *word)
{
    text_add_char(line, '"');
    while (*word) {
        const size_t backslashes = strspn(word, "\\");
        text_add_bytes(line, word, backslashes);
        const char next = word[backslashes];
        if (next == '"' || next == '\0') {
            text_add_bytes(line, word, backslashes);
        }
        word += backslashes;
        if (next != '\0') {
            text_add(line, next == '"' ? "\\" : "");
            text_add_char(line, *word++);
        }
    }
    text_add_char(line, '"');
}

static bool check_encoding(const Text *line, Error *error)
{
    size_t units = 0;
    for (size_t at = 0; at < line->length;) {
        uint32_t character = 0;
        const size_t size = utf8_decode(line->bytes + at, line->length - at, &character);
        if (size == 0) {
            return error_set(error, "an argument is not UTF-8, so Windows cannot be given it");
        }
        at += size;
        units += character > LAST_SINGLE_UNIT ? 2 : 1;
    }
    return units <= MAX_LINE_UNITS ||
           error_set(error, "the command has %zu characters, and Windows takes %d", units,
                     MAX_LINE_UNITS);
}

const char *windows_command_line(Arena *arena, const Strings *words, Error *error)
{
    if (!check_program(words, error)) {
        return NULL;
    }
    Text line = text_new(arena);
    /* The first word knows no escapes, and cmd.exe would take a slash in it for a switch. */
    text_add_char(&line, '"');
    for (const char *at = words->items[0]; *at; at++) {
        text_add_char(&line, (char)(*at == '/' ? '\\' : *at));
    }
    text_add_char(&line, '"');
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        text_add_char(&line, ' ');
        /* Some runtimes expand wildcards, braces and single quotes that stand outside quotes. */
        if (*word == '\0' || strpbrk(word, " \t\n\v\r\"'*?[{")) {
            add_quoted(&line, word);
        } else {
            text_add(&line, word);
        }
    }
    return check_encoding(&line, error) ? text_string(&line) : NULL;
}
