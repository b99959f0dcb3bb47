/* What each role means for the word that has it. */
#include "engine/risk/call.h"

#include <string.h>

static const char RUNS_DOWNLOAD[] = "runs code from the network";

void judge_computed_code(Call *call, const char *reason)
{
    call->scope.exact_only = true;
    if (call->scope.substituted.download) {
        call_runs_code(call, RISK_DANGEROUS, RUNS_DOWNLOAD);
    } else {
        call_runs_code(call, RISK_UNKNOWN, reason);
    }
}

/* Computed text is read as written too, since its certain pieces may be blocked. */
static void judge_shell_text(Call *call, const ShellWord *text, Words parameters)
{
    call->has_code = true;
    if (text->kind != WORD_LITERAL) {
        judge_computed_code(call, "runs shell text that is computed");
    }
    VECTOR_PUSH(call->job->arena, &call->nested, (Nested){text->text, parameters});
}

static void judge_shell_words(Call *call, Words words)
{
    Text joined = text_new(call->job->arena);
    words = words_from(words, call->is_builtin && word_is(words.items, "--") ? 1 : 0);
    ShellWord text = {.kind = WORD_LITERAL};
    for (size_t i = 0; i < words.count; i++) {
        text_add(&joined, i ? " " : "");
        text_add(&joined, words.items[i].text);
        text.kind = words.items[i].kind == WORD_LITERAL ? text.kind : WORD_COMPUTED;
    }
    text.text = text_string(&joined);
    judge_shell_text(call, &text, (Words){0});
}

static void judge_code(Call *call, const ShellWord *word)
{
    call->has_code = true;
    if (word->kind != WORD_LITERAL && call->scope.substituted.download) {
        call_runs_code(call, RISK_DANGEROUS, RUNS_DOWNLOAD);
    }
    call_runs_code(call, RISK_CAUTION, "runs the code that it is given");
}

static void judge_statements(Call *call, const ShellWord *word)
{
    judge_code(call, word);
    judge_sql(call, word->text);
    if (word->kind == WORD_COMPUTED && strchr("$`", word->text[0])) {
        call_raise(call, RISK_DANGEROUS, "runs a computed statement, which could delete data");
    }
}

void judge_code_file(Call *call, const ShellWord *word)
{
    const bool before = call->reads_download;
    call->reads_download = false;
    judge_path(call, ROLE_KEY, word);
    if (call->reads_download) {
        call_runs_code(call, RISK_DANGEROUS, RUNS_DOWNLOAD);
    }
    call->reads_download |= before;
}

static bool names_stdin(Arena *arena, const ShellWord *word)
{
    const char *path = word->text[0] == '/' ? path_normalise(arena, word->text) : "";
    return word_is(word, "-") || (word->kind == WORD_LITERAL &&
                                  (str_equal(path, "/dev/stdin") || str_equal(path, "/dev/fd/0") ||
                                   str_equal(path, "/proc/self/fd/0")));
}

static void judge_script(Call *call, const ShellWord *word)
{
    if (names_stdin(call->job->arena, word)) {
        return;
    }
    call_runs_code(call, RISK_CAUTION, "runs a script");
    call->is_runner = true;
    if (word->kind == WORD_PIPE) {
        judge_computed_code(call, "runs the output of another command");
    }
    call->has_code = true;
    judge_code_file(call, word);
}

void judge_input(Call *call, Input input)
{
    const ShellWord *text = call->scope.input_text;
    const char *statements = input == INPUT_SQL ? guess_whole_input(call) : NULL;
    if (statements) {
        judge_sql(call, statements);
    }
    if (input == INPUT_DATA || call->has_code) {
        return;
    }
    if (call->scope.input.download) {
        call_runs_code(call, RISK_DANGEROUS, RUNS_DOWNLOAD);
    } else if (input != INPUT_SHELL) {
        call_runs_code(call, RISK_CAUTION, "runs code from its input");
    } else if (text) {
        judge_shell_text(call, text, (Words){0});
    } else {
        call_runs_code(call, RISK_UNKNOWN, "runs commands from its input");
        call->scope.exact_only = true;
        const char *likely = guess_input(call);
        if (likely) {
            guess_text(call, likely);
        }
    }
}

/* @FILE, name=@FILE;type=x and name=<FILE read a file. Anything else is data. */
static void judge_at_file(Call *call, const ShellWord *word)
{
    Arena *arena = call->job->arena;
    const char *text = word->text;
    size_t mark = strcspn(text, "@=");
    if (text[mark] == '=' && (text[mark + 1] == '@' || text[mark + 1] == '<')) {
        mark++;
    } else if (text[mark] != '@' || strcspn(text, "{[\" ") < mark) {
        return;
    }
    if (word->kind == WORD_LITERAL) {
        const char *path = text + mark + 1;
        const ShellWord file =
            shell_literal(arena, path_expand_home(arena, call->job->places->host->home,
                                                  str_copy_n(arena, path, strcspn(path, ";"))));
        judge_path(call, ROLE_READ, &file);
    } else if (mark < word->known_length) {
        judge_path(call, ROLE_READ, word_after(arena, word, mark + 1));
    }
}

static void judge_assignment(Call *call, const ShellWord *word)
{
    Arena *arena = call->job->arena;
    const size_t length = strcspn(word->text, "=");
    if (word->text[length]) {
        const ShellAssignment assignment = {str_copy_n(arena, word->text, length),
                                            *word_after(arena, word, length + 1)};
        VECTOR_PUSH(arena, &call->scope.assignments, assignment);
    }
    if (word->kind == WORD_COMPUTED && word->may_split) {
        judge_computed_code(call, "is given a value that could split into a command");
    }
}

static void judge_language(Call *call, Role role, const ShellWord *word)
{
    call->has_code = true;
    call->stands_alone = true;
    if (word->kind != WORD_LITERAL) {
        call_runs_code(call, RISK_CAUTION, "runs a computed script, which could write or run more");
    } else if (role == ROLE_SED) {
        judge_sed(call, word->text);
    } else {
        judge_awk(call, word->text);
    }
}

static void judge_transfer(Call *call, Role role, const ShellWord *word)
{
    if (word_is_remote(word)) {
        /* After host:, a path follows, so the port is that of the flags. */
        const Server *usual = call->server;
        const bool is_rsync_daemon = str_starts_with(strchr(word->text, ':'), "::");
        const char *port = usual ? usual->port : NULL;
        const Server given = {.port =
                                  server_port(call, is_rsync_daemon ? scheme_port("rsync") : port)};
        call->server = given.port && !strpbrk(given.port, "$`") ? &given : NULL;
        judge_url(call, word, NULL);
        call->server = usual;
    } else {
        judge_word(call, role == ROLE_SOURCE ? ROLE_READ : ROLE_INTO, word);
    }
}

static void judge_endpoint(Call *call, Role role, const ShellWord *word)
{
    Job *job = call->job;
    const char *colon = strrchr(word->text, ':');
    const char *port = colon ? colon + 1 : word->text;
    int64_t number = 0;
    call_raise(call, RISK_CAUTION, role == ROLE_SOCKET ? "talks to a socket" : "listens on a port");
    if (word->kind != WORD_LITERAL) {
        return;
    }
    if (role == ROLE_LISTEN && str_to_number(port, &number) && number && number <= UINT16_MAX) {
        call_need(call, CAP_LISTEN, port);
    }
    for (size_t i = 0; role == ROLE_SOCKET && i < call->scope.directories.count; i++) {
        const char *path = path_join(job->arena, call->scope.directories.items[i], word->text);
        call_need(call, CAP_SOCKET, job_resolve(job, path));
    }
}

void judge_word(Call *call, Role role, const ShellWord *word)
{
    judge_role(call, role, (Words){word, 1});
}

/* Roles whose word is code, or a command. */
static void judge_running_role(Call *call, Role role, Words rest)
{
    const ShellWord *word = rest.items;
    switch (role) {
    case ROLE_CODE:
        judge_code(call, word);
        break;
    case ROLE_SQL:
        judge_statements(call, word);
        break;
    case ROLE_SED:
    case ROLE_AWK:
        judge_language(call, role, word);
        break;
    case ROLE_SHELL:
        call->stands_alone = true;
        judge_shell_text(call, word, (Words){0});
        break;
    case ROLE_SCRIPT:
        judge_script(call, word);
        break;
    case ROLE_COMMAND:
        VECTOR_PUSH(call->job->arena, &call->nested, (Nested){NULL, rest});
        break;
    case ROLE_XARGS:
        judge_xargs(call, rest);
        break;
    case ROLE_SHELL_WORDS:
        judge_shell_words(call, rest);
        break;
    case ROLE_SHELL_SCRIPT:
        judge_shell_text(call, word, words_from(rest, 1));
        break;
    default: /* a module is judged as the stem is built */
        call_runs_code(call, RISK_CAUTION, "runs a module");
    }
}

void judge_role(Call *call, Role role, Words rest)
{
    const ShellWord *word = rest.items;
    if (call->server && role >= ROLE_SERVER && role <= ROLE_SOCKET) {
        VECTOR_PUSH(call->job->arena, &call->server_words, (ServerWord){role, *word});
        return;
    }
    switch (role) {
    case ROLE_CONNECTION: /* the entry has no server to connect to */
    case ROLE_DATA:
        break;
    case ROLE_ARGUMENT:
    case ROLE_LIST:
    case ROLE_READ:
    case ROLE_KEY:
    case ROLE_WRITE:
    case ROLE_CHANGE:
    case ROLE_REMOVE:
    case ROLE_MOVE:
        judge_path(call, role, word);
        break;
    case ROLE_INTO:
        call->destination = word;
        break;
    case ROLE_AT_FILE:
        judge_at_file(call, word);
        break;
    case ROLE_DIRECTORY:
        judge_directory_change(call, word);
        break;
    case ROLE_VARIABLE:
        if (word->kind == WORD_LITERAL && job_withholds(call->job, word->text)) {
            call_need(call, CAP_ENV, word->text);
        }
        break;
    case ROLE_SOURCE:
    case ROLE_TARGET:
        judge_transfer(call, role, word);
        break;
    case ROLE_PLACEHOLDER:
        call->placeholder = word->kind == WORD_LITERAL ? word->text : "";
        break;
    case ROLE_ASSIGNMENT:
        judge_assignment(call, word);
        break;
    case ROLE_GIT_BRANCH:
    case ROLE_GIT_START:
    case ROLE_GIT_REMOTE:
    case ROLE_GIT_NEW:
        judge_git_word(call, role, word);
        break;
    case ROLE_URL:
    case ROLE_HOST:
    case ROLE_SERVER:
        judge_url(call, word, role == ROLE_URL ? "http" : NULL);
        break;
    case ROLE_PORT:
        judge_port(call, word);
        break;
    case ROLE_SOCKET:
    case ROLE_LISTEN:
        judge_endpoint(call, role, word);
        break;
    default:
        judge_running_role(call, role, rest);
    }
}

/* Bash itself connects for /dev/tcp/HOST/PORT. */
static bool judge_connection(Call *call, const ShellWord *target)
{
    if (!str_starts_with(target->text, "/dev/tcp/") &&
        !str_starts_with(target->text, "/dev/udp/")) {
        return false;
    }
    const Strings pieces = strings_split(call->job->arena, target->text + strlen("/dev/tcp/"), '/');
    ShellWord address = word_computed(call->job->arena, "", target->text);
    if (target->kind == WORD_LITERAL) {
        address = shell_literal(call->job->arena, strings_join(call->job->arena, &pieces, ":"));
    }
    judge_url(call, &address, NULL);
    call->scope.input.download = true; /* any descriptor can be made its input */
    return true;
}

void judge_redirect(Call *call, const ShellRedirect *redirect)
{
    static const char *const SIGNS[] = {[REDIRECT_READ] = "<",
                                        [REDIRECT_WRITE] = ">",
                                        [REDIRECT_DESCRIPTOR] = ">&",
                                        [REDIRECT_TEXT] = "<<"};
    Arena *arena = call->job->arena;
    const ShellWord *target = &redirect->target;
    strings_push(
        arena, &call->scope.circumstances,
        str_format(arena, "%d%s%s", redirect->descriptor, SIGNS[redirect->kind], target->text));
    if (redirect->descriptor == 0) {
        call->scope.input_text = redirect->kind == REDIRECT_TEXT ? target : NULL;
        call->scope.feeder = target->kind == WORD_PIPE ? call->scope.feeder : NULL;
        call->scope.input.download |=
            target->kind != WORD_LITERAL && call->scope.substituted.download;
    }
    const bool names_file = redirect->kind == REDIRECT_READ || redirect->kind == REDIRECT_WRITE;
    if (!names_file || judge_connection(call, target)) {
        return;
    }
    /* To a redirection, a dash is a file like any other. */
    const ShellWord file = word_is(target, "-") ? shell_literal(arena, "./-") : *target;
    judge_path(call, redirect->kind == REDIRECT_READ ? ROLE_READ : ROLE_WRITE, &file);
    call->scope.input.download |= call->reads_download;
}
