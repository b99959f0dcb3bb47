#include "tui/console/launcher.h"

#include "engine/base/file.h"
#include "engine/base/platform.h"
#include "engine/session/requester.h"
#include "engine/store/history.h"
#include "engine/store/masking/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct TypedRun {
    TypedRun *next;
    Arena *arena; /* holds this */
    const char *line;
    const char *session;
    int64_t after_id; /* its request comes after this one */
    bool recorded;
    pid_t child;
    int errors; /* a file in memory that takes its stderr */
};

/* In the child, which leaves the terminal and the console's handling of signals. */
static _Noreturn void become_run(const TypedRun *launch, pid_t console, const char *directory,
                                 char **argv, char **environment)
{
    sigset_t none;
    sigemptyset(&none);
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (null >= 0 && dup2(null, STDIN_FILENO) >= 0 && dup2(null, STDOUT_FILENO) >= 0 &&
        dup2(launch->errors, STDERR_FILENO) >= 0 && setsid() >= 0 && chdir(directory) == 0 &&
        signal(SIGTERM, SIG_DFL) != SIG_ERR && platform_tie_to_parent(SIGTERM, NULL) &&
        getppid() == console && sigprocmask(SIG_SETMASK, &none, NULL) == 0) {
        char program[PATH_MAX];
        execve(platform_own_program(program), argv, environment);
    }
    _exit(EXIT_FAILURE);
}

static bool start(Console *console, TypedRun *launch, Error *error)
{
    Arena *arena = launch->arena;
    const Host *host = &console->engine->host;
    Records latest = {0};
    if (!history_list(console->store, arena, &(HistoryFilter){.limit = 1}, &latest, error)) {
        return false;
    }
    launch->after_id = latest.count > 0 ? latest.items[0].id : 0;
    launch->session = requester_session(arena, host, NULL);
    /* With --json, stderr has only Bailiff's own few words, however much the command prints. */
    const Strings words = STRINGS(arena, "bailiff", "run", "--json", "--session", launch->session,
                                  "-c", launch->line);
    char **argv = strings_to_array(arena, &words);
    char **environment = strings_to_array(arena, &host->environment);
    const pid_t self = getpid();
    launch->errors = platform_unnamed_file("errors");
    launch->child = launch->errors < 0 ? -1 : fork();
    if (launch->child == 0) {
        become_run(launch, self, host->cwd, argv, environment);
    }
    return launch->child > 0 || error_errno(error, "cannot start a process");
}

static void discard(TypedRun *launch)
{
    fd_close(&launch->errors);
    arena_free(launch->arena);
}

static void run_line(Console *console, void *state, int argument, const char *typed)
{
    (void)state;
    (void)argument;
    console_disarm(console);
    if (typed[strspn(typed, " ")] == '\0') {
        return;
    }
    if (strlen(typed) >= PROMPT_TEXT_SIZE) { /* it may have been cut, and mean something else */
        console_notify(console, ROLE_DANGER, "Not run: too long for this prompt. Use bailiff run.");
        return;
    }
    Arena *arena = arena_child(console->arena);
    TypedRun *launch = ARENA_NEW(arena, TypedRun);
    *launch = (TypedRun){
        .next = console->launches, .arena = arena, .line = str_copy(arena, typed), .errors = -1};
    Error error;
    if (start(console, launch, &error)) {
        console->launches = launch;
    } else {
        console_notify(console, ROLE_DANGER, "Not run: %s", error.message);
        discard(launch);
    }
}

void launcher_ask(Console *console, void *state, int argument)
{
    (void)state;
    console_ask(console, (Prompt){PROMPT_TEXT, ROLE_ACCENT, argument, run_line}, "Run:");
    console->prompt_stands_alone = true;
}

static bool is_request_of(const TypedRun *launch, const Record *record)
{
    const char *mask = strstr(record->command, SECRET_MASK);
    return mask ? strncmp(record->command, launch->line, (size_t)(mask - record->command)) == 0
                : str_equal(record->command, launch->line);
}

static void find_request(Console *console, TypedRun *launch)
{
    AUTO_ARENA Arena *scratch = arena_child(launch->arena);
    const HistoryFilter filter = {.session = launch->session, .after_id = launch->after_id};
    Records records = {0};
    Error unreadable; /* the console reports a broken store itself */
    if (!history_list(console->store, scratch, &filter, &records, &unreadable)) {
        return;
    }
    for (size_t i = 0; i < records.count && !launch->recorded; i++) {
        if (is_request_of(launch, &records.items[i])) {
            launch->recorded = true;
            console->followed = (Followed){.id = records.items[i].id};
            console->outdated = true;
        }
    }
}

static void report_failure(Console *console, const TypedRun *launch)
{
    static const char SPEAKER[] = "bailiff: ";
    char said[ERROR_MESSAGE_SIZE] = "";
    const char *why = "bailiff could not be started in this directory";
    if (pread(launch->errors, said, sizeof said - 1, 0) > 0) {
        said[strcspn(said, "\n")] = '\0';
        why = str_starts_with(said, SPEAKER) ? said + strlen(SPEAKER) : said;
    }
    console_notify(console, ROLE_DANGER, "Not run: %s", why);
}

void launcher_attend(Console *console)
{
    for (TypedRun **link = &console->launches; *link;) {
        TypedRun *launch = *link;
        /* In this order, so that a record made just before the end is not missed. */
        const bool ended = waitpid(launch->child, NULL, WNOHANG) != 0;
        if (!launch->recorded) {
            find_request(console, launch);
        }
        if (!ended) {
            link = &launch->next;
            continue;
        }
        if (!launch->recorded) {
            report_failure(console, launch);
        }
        *link = launch->next;
        discard(launch);
    }
}

void launcher_close(Console *console)
{
    for (const TypedRun *launch = console->launches; launch; launch = launch->next) {
        (void)kill(launch->child, SIGTERM); /* our unreaped child, so these cannot fail */
        (void)kill(launch->child, SIGCONT);
    }
    while (console->launches) {
        TypedRun *launch = console->launches;
        while (waitpid(launch->child, NULL, 0) < 0 && errno == EINTR) {
        }
        console->launches = launch->next;
        discard(launch);
    }
}
