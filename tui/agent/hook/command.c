#include "tui/agent/hook/command.h"

#include "engine/base/escape.h"
#include "engine/base/path.h"
#include "tui/cli/commands.h"
#include "tui/cli/run/request_options.h"

#include <string.h>

/* All that an agent may pass to `bailiff run`. A new flag is the owner's until it is listed. */
static const char *const AGENT_FLAGS[] = {
    "-c",        "--mode",   "--read",   "--write", "--net",        "--listen", "--socket", "--env",
    "--timeout", "--memory", "--reason", "--wait",  "--background", "--watch",  NULL,
};

static const char *const CHECK_FLAGS[] = {
    "-c",    "--mode",    "--read",   "--write", "--net",  "--listen", "--socket",
    "--env", "--timeout", "--memory", "--json",  "--help", NULL,
};

static const char *const PS_FLAGS[] = {"--json", "--help", NULL};
static const char *const STOP_FLAGS[] = {"--help", NULL};

typedef struct {
    const Command *command;
    const char *const *flags;
} Subcommand;

/* These run outside the sandbox, unasked. Each takes --session and --as-agent from the hook. */
static const Subcommand SUBCOMMANDS[] = {
    {&CHECK_COMMAND, CHECK_FLAGS},
    {&PS_COMMAND, PS_FLAGS},
    {&STOP_COMMAND, STOP_FLAGS},
};

static const char HOW_TO_WRITE[] =
    "write one bailiff run [FLAGS] -c 'LINE', with plain words as flags and all else inside the "
    "single quotes";

static bool is_call_of(const ShellCommand *command, const Command *subcommand)
{
    const ShellWord *words = command->words.items;
    return command->words.count >= 2 && words[0].kind == WORD_LITERAL &&
           str_equal(path_name(words[0].text), "bailiff") &&
           str_equal(words[1].text, subcommand->name);
}

static bool is_blank(const char *line, size_t start, size_t end, const char *blanks)
{
    return start <= end && strspn(line + start, blanks) >= end - start;
}

static bool is_all_of(const char *line, Span span)
{
    return is_blank(line, 0, span.start, " \t\n") &&
           is_blank(line, span.end, strlen(line), " \t\n");
}

/* True when the first `count` words are certain, and are all that their stretch of the line holds,
 * so that cutting it out loses nothing else. */
static bool can_cut(const char *line, const ShellWords *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const ShellWord *word = &words->items[i];
        if (word->kind != WORD_LITERAL || word->span.end > strlen(line) ||
            (i > 0 && !is_blank(line, word[-1].span.end, word->span.start, " \t\\\n"))) {
            return false;
        }
    }
    return true;
}

static bool check_flags(Cli *cli, const char *const *flags)
{
    for (size_t i = 0; i < cli->options.count; i++) {
        const GivenOption *given = &cli->options.items[i];
        if (str_index(flags, given->option->name) < 0) {
            const Strings allowed = strings_from_array(cli->arena, flags);
            return error_set(&cli->error, "an agent cannot use %s; it may use %s",
                             given->option->name, strings_join(cli->arena, &allowed, " "));
        }
        if (str_equal(given->option->name, "--env") && str_starts_with(given->value, "BAILIFF_")) {
            return error_set(&cli->error, "an agent cannot ask for BAILIFF_ variables");
        }
    }
    return true;
}

/* After `cd DIR &&`, a relative path starts there. */
static bool anchor_paths(Cli *cli, const ShellCommand *command)
{
    static const char *const PATH_FLAGS[] = {"--read", "--write", "--socket", NULL};
    for (size_t i = 0; i < cli->options.count; i++) {
        GivenOption *given = &cli->options.items[i];
        if (str_index(PATH_FLAGS, given->option->name) < 0 || strchr("/~", *given->value)) {
            continue;
        }
        if (command->directory_unknown || command->directories.count != 1) {
            return error_set(&cli->error,
                             "%s %s could start in several directories; give it in full",
                             given->option->name, given->value);
        }
        given->value = path_join(cli->arena, command->directories.items[0], given->value);
    }
    return true;
}

static bool read_flags(Cli *cli, Request *request)
{
    Request asked = {.wait.ms = request->wait.ms};
    if (!request_read_options(cli, &asked) || !cli_duration_ms(cli, "--wait", &asked.wait.ms)) {
        return false;
    }
    request->mode = asked.mode;
    request->access = asked.access;
    request->watch = cli_has(cli, "--watch");
    request->memory_mb = asked.memory_mb;
    request->background = request->background || cli_has(cli, "--background");
    if (asked.timeout_ms || request->background) {
        request->timeout_ms = asked.timeout_ms;
    }
    request->wait.ms = asked.wait.ms < request->wait.ms ? asked.wait.ms : request->wait.ms;
    request->wait.given = request->wait.given || cli_has(cli, "--wait");
    request->purpose = cli_has(cli, "--reason") ? cli_value(cli, "--reason") : request->purpose;
    return true;
}

/* Whatever surrounds it shares the sandbox, and is judged and shown with it as one line. */
static const char *splice(Arena *arena, const char *line, Span cut, const char *inner)
{
    if (inner && is_all_of(line, cut)) {
        return inner;
    }
    const char *before = str_copy_n(arena, line, cut.start);
    if (!inner) {
        return str_format(arena, "%s%s", before, line + cut.end + strspn(line + cut.end, " \t"));
    }
    return str_format(arena, "%sbash -c %s%s", before, escape_shell_word(arena, inner),
                      line + cut.end);
}

static Strings texts_from(Arena *arena, const ShellWords *words, size_t first)
{
    Strings texts = {0};
    for (size_t i = first; i < words->count; i++) {
        strings_push(arena, &texts, words->items[i].text);
    }
    return texts;
}

static bool unwrap(Cli *cli, const char *line, const ShellCommand *command, Request *request)
{
    const ShellWords *words = &command->words;
    const Strings arguments = texts_from(cli->arena, words, 2);
    if (!cli_parse(cli, &arguments)) {
        return false;
    }
    if (cli_has(cli, HELP_OPTION.name)) {
        return true;
    }
    CommandText inner;
    if (!check_flags(cli, AGENT_FLAGS) || !request_read_command(cli, &inner)) {
        return false;
    }
    const size_t own_words = words->count - cli->operands.count;
    if (!can_cut(line, words, own_words)) {
        return error_set(&cli->error, "its words are not all known before it runs; %s",
                         HOW_TO_WRITE);
    }
    if (!anchor_paths(cli, command) || !read_flags(cli, request)) {
        return false;
    }
    const Span cut = {words->items[0].span.start, words->items[own_words - 1].span.end};
    request->subject.command.line = splice(cli->arena, line, cut, inner.line);
    return true;
}

/* The row for a line that is one call and nothing else, or NULL. */
static const Subcommand *find_subcommand(const char *line, const ShellScript *script)
{
    if (script->status != SHELL_OK || script->commands.count != 1) {
        return NULL;
    }
    const ShellCommand *command = &script->commands.items[0];
    const ShellWords *words = &command->words;
    for (size_t i = 0; i < COUNT_OF(SUBCOMMANDS); i++) {
        if (is_call_of(command, SUBCOMMANDS[i].command) && can_cut(line, words, words->count) &&
            is_all_of(line, (Span){words->items[0].span.start,
                                   words->items[words->count - 1].span.end})) {
            return &SUBCOMMANDS[i];
        }
    }
    return NULL;
}

static const char *read_subcommand(Arena *arena, const Subcommand *row, const ShellWords *words,
                                   Strings *subcommand)
{
    Cli cli = {.arena = arena, .command = row->command};
    const Strings arguments = texts_from(arena, words, 2);
    if (!cli_parse(&cli, &arguments) || !check_flags(&cli, row->flags)) {
        return str_format(arena, "bailiff %s: %s", row->command->name, cli.error.message);
    }
    *subcommand = texts_from(arena, words, 1);
    return NULL;
}

const char *hook_command_read(Arena *arena, const Host *host, const char *line, Request *request,
                              Strings *subcommand)
{
    request->subject.command = (CommandText){.line = line};
    if (!strstr(line, "bailiff")) {
        return NULL;
    }
    const ShellContext context = {.directories = STRINGS(arena, host->cwd), .home = host->home};
    const ShellScript script = shell_read(arena, line, &context);
    const Subcommand *row = find_subcommand(line, &script);
    if (row) {
        return read_subcommand(arena, row, &script.commands.items[0].words, subcommand);
    }
    const ShellCommand *found = NULL;
    for (size_t i = 0; script.status == SHELL_OK && i < script.commands.count; i++) {
        if (!is_call_of(&script.commands.items[i], &RUN_COMMAND)) {
            continue;
        }
        if (found) {
            return str_format(arena, "it has more than one 'bailiff run'; %s", HOW_TO_WRITE);
        }
        found = &script.commands.items[i];
    }
    Cli cli = {.arena = arena, .command = &RUN_COMMAND};
    if (!found || unwrap(&cli, line, found, request)) {
        return NULL;
    }
    return str_format(arena, "bailiff run: %s", cli.error.message);
}
