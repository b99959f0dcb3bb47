#include "tui/agent/hook/rewrite.h"

#include "engine/base/platform.h"
#include "engine/pipeline/ticket_file.h"
#include "tui/agent/rules/agent_rules.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* The directory comes back through a descriptor into a variable, and is never evaluated. The cd is
 * the shell's own: a function or a zsh hook of that name may run files that it finds there. */
static const char BEFORE_RUN[] = "{ __bailiff_directory=$(";
static const char AFTER_RUN[] =
    " 3>&1 1>&4 4>&-) && __bailiff_status=0 || __bailiff_status=$?; } 4>&1; "
    "case ${__bailiff_directory:+moved}${ZSH_VERSION:+zsh} in "
    "moved) \\command cd -P -- \"$__bailiff_directory\" || :;; "
    "movedzsh) \\builtin cd -qP -- \"$__bailiff_directory\" || :;; esac; "
    "eval \"unset __bailiff_directory __bailiff_status; (exit $__bailiff_status)\"";

/* Plain quotes, because sh has no $'...'. No two are adjacent, which zsh can read as one. */
static void add_quoted(Text *line, const char *word)
{
    text_add(line, *word ? "" : "\"\"");
    while (*word) {
        const size_t quotes = strspn(word, "'");
        const size_t length = quotes ? quotes : strcspn(word, "'");
        const char *around = quotes ? "\"" : "'";
        text_add(line, around);
        text_add_bytes(line, word, length);
        text_add(line, around);
        word += length;
    }
}

/* Most lines cannot move their shell, and get the simplest rewrite. It errs towards yes. */
static bool may_change_directory(const char *line)
{
    static const char *const SIGNS[] = {"cd", "pushd", "popd", "source", "eval", ". ", ".\t", "$"};
    for (size_t i = 0; line && i < COUNT_OF(SIGNS); i++) {
        if (strstr(line, SIGNS[i])) {
            return true;
        }
    }
    return false;
}

static void add_command(Text *line, const CommandText *command)
{
    if (command->line) {
        text_add(line, " -c ");
        add_quoted(line, command->line);
        return;
    }
    text_add(line, " --");
    for (size_t i = 0; i < command->argv.count; i++) {
        text_add(line, " ");
        add_quoted(line, command->argv.items[i]);
    }
}

static const char *own_program(Arena *arena, Error *error)
{
    char program[PATH_MAX];
    if (!platform_own_path(program)) {
        error_errno(error, "cannot find Bailiff's own program");
        return NULL;
    }
    return str_copy(arena, program);
}

static void add_start(Text *line, const Host *host, const char *program, bool agent_allows)
{
    text_add(line, agent_allows ? "BAILIFF_AGENT_ALLOWS=1 " : "");
    /* This only finds the ticket, which says where the settings are. */
    text_add(line, "BAILIFF_HOME=");
    add_quoted(line, host->state_directory);
    text_add(line, " ");
    add_quoted(line, program);
    text_add(line, " run --ticket");
}

const char *rewrite_allowed_start(Arena *arena, const Host *host, const char *program)
{
    Text line = text_new(arena);
    add_start(&line, host, program, true);
    return text_string(&line);
}

const char *rewrite_line(Arena *arena, const Host *host, const CommandText *command,
                         const char *ticket, RewriteKind kind, bool agent_allows, Error *error)
{
    const char *program = own_program(arena, error);
    if (!program) {
        return NULL;
    }
    const bool follows = kind == REWRITE_KEEPING_DIRECTORY && may_change_directory(command->line);
    Text line = text_new(arena);
    text_add(&line, follows ? BEFORE_RUN : "");
    add_start(&line, host, program, agent_allows);
    text_addf(&line, " %s%s", ticket, follows ? " --cwd-fd 3" : "");
    text_add(&line, kind == REWRITE_DETACHING ? " --background" : "");
    add_command(&line, command);
    text_add(&line, follows ? AFTER_RUN : "");
    return text_string(&line);
}

/* The agent's shell may have other values than its hook, or ones that the hook lacks. */
static void add_settings(Text *line, const Host *host)
{
    text_add(line, "BAILIFF_HOME= XDG_CONFIG_HOME= XDG_STATE_HOME= ");
    for (size_t i = 0; i < host->environment.count; i++) {
        const char *variable = host->environment.items[i];
        const size_t name = strspn(variable, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
        if ((ticket_holds_variable(variable) || agent_rules_depend_on(variable)) &&
            variable[name] == '=') {
            text_add_bytes(line, variable, name + 1);
            add_quoted(line, variable + name + 1);
            text_add(line, " ");
        }
    }
}

const char *rewrite_subcommand(Arena *arena, const Host *host, const Strings *words,
                               const char *session, Error *error)
{
    const char *program = own_program(arena, error);
    if (!program) {
        return NULL;
    }
    Text line = text_new(arena);
    add_settings(&line, host);
    add_quoted(&line, program);
    text_addf(&line, " %s --as-agent --session ", words->items[0]);
    add_quoted(&line, session);
    for (size_t i = 1; i < words->count; i++) {
        text_add(&line, " ");
        add_quoted(&line, words->items[i]);
    }
    return text_string(&line);
}
