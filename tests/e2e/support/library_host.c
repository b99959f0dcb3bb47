/* A program that embeds the installed libbailiff: library_host SCENE. A scene is one way to be an
 * awkward host. It prints nothing unless an expectation fails. */
#include <bailiff.h>
#include <dirent.h>
#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, TEXT_SIZE = 256, MB = 1024 * 1024 };

#define EXPECT(condition) expect((condition), __LINE__, #condition)
#define REQUEST(...) (&(BailiffRequest){.size = sizeof(BailiffRequest), __VA_ARGS__})

static _Thread_local Bailiff *handle;
static volatile sig_atomic_t heard[NSIG];
static long allocations_left = -1;
static int excused_descriptors;

static void expect(bool holds, int line, const char *condition)
{
    if (!holds) {
        (void)fprintf(stderr, "line %d: %s (%s)\n", line, condition, bailiff_error(handle));
        _exit(EXIT_FAILURE);
    }
}

/* Names that the library also has, inside. */
int error_set = 1;
int arena_new = 1;
int duk_create_heap = 1;

extern void *real_malloc(size_t size) __asm__("__libc_malloc");

void *malloc(size_t size)
{
    if (allocations_left >= 0 && allocations_left-- == 0) {
        errno = ENOMEM;
        return NULL;
    }
    return real_malloc(size);
}

static bool same(const char *left, const char *right)
{
    return left && strcmp(left, right) == 0;
}

static int count_descriptors(void)
{
    int count = 0;
    DIR *listing = opendir("/proc/self/fd");
    EXPECT(listing != NULL);
    while (readdir(listing)) {
        count++;
    }
    EXPECT(closedir(listing) == 0);
    return count;
}

static bool has_children(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

static bool collect(void *context, int stream, const char *bytes, size_t length)
{
    char *text = context;
    if (stream == 1) {
        EXPECT(strlen(text) + length < TEXT_SIZE);
        memcpy(text + strlen(text), bytes, length);
    }
    return true;
}

static void expect_run(const char *line, const char *output, int exit_code)
{
    char text[TEXT_SIZE] = "";
    BailiffReport *report =
        bailiff_run(handle, REQUEST(.line = line, .context = text, .on_output = collect));
    EXPECT(report && same(report->outcome, "success"));
    EXPECT(report->exit_code == exit_code && same(text, output));
    bailiff_report_free(report);
}

static void expect_decision(const char *line, const char *decision)
{
    BailiffReport *report = bailiff_check(handle, REQUEST(.line = line));
    EXPECT(report && same(report->decision, decision) && !report->outcome);
    bailiff_report_free(report);
}

/* The test's config has a rule for `pwd` with a condition, which a child process evaluates. */
static void do_some_of_everything(void)
{
    expect_run("echo out; echo err >&2; exit 3", "out\n", 3);
    expect_decision("pwd -P", "deny");
    expect_decision("pwd -L", "allow");
}

static void note_signal(int number)
{
    heard[number] = 1;
}

static void handle_signal(int number)
{
    EXPECT(sigaction(number, &(struct sigaction){.sa_handler = note_signal}, NULL) == 0);
}

static void ignores_sigchld(void)
{
    EXPECT(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    do_some_of_everything();
    EXPECT(signal(SIGCHLD, SIG_DFL) == SIG_IGN);
}

static void has_children_of_its_own(void)
{
    pid_t children[] = {fork(), 0};
    if (children[0] != 0) {
        children[1] = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0); /* the sandbox's kind of child */
    }
    if (children[1] == 0) {
        _exit(0);
    }
    siginfo_t info;
    for (int i = 0; i < 2; i++) {
        EXPECT(waitid(P_PID, (id_t)children[i], &info, WEXITED | WNOWAIT | __WALL) == 0);
    }
    do_some_of_everything();
    for (int i = 0; i < 2; i++) {
        EXPECT(waitpid(children[i], NULL, __WALL) == children[i]);
    }
}

static bool signal_self(void *context, int stream, const char *bytes, size_t length)
{
    EXPECT(raise(SIGTERM) == 0 && raise(SIGPIPE) == 0 && heard[SIGTERM] && heard[SIGPIPE]);
    EXPECT(MB_CUR_MAX > 1);
    return collect(context, stream, bytes, length);
}

static void handles_signals(void)
{
    sigset_t mask;
    EXPECT(setlocale(LC_ALL, "C.UTF-8") != NULL);
    EXPECT(sigemptyset(&mask) == 0 && sigaddset(&mask, SIGUSR1) == 0);
    EXPECT(sigprocmask(SIG_SETMASK, &mask, NULL) == 0);
    handle_signal(SIGTERM);
    handle_signal(SIGPIPE);
    handle_signal(SIGALRM);
    EXPECT(setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL) == 0);
    char text[TEXT_SIZE] = "";
    BailiffReport *report = bailiff_run(handle, REQUEST(.line = "echo a; sleep 0.1; echo b",
                                                        .context = text, .on_output = signal_self));
    EXPECT(report && report->exit_code == 0 && same(text, "a\nb\n"));
    bailiff_report_free(report);
    do_some_of_everything();
    EXPECT(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL) == 0 && heard[SIGALRM]);
    EXPECT(sigprocmask(SIG_SETMASK, NULL, &mask) == 0 && MB_CUR_MAX > 1);
    for (int number = 1; number < SIGSYS; number++) {
        EXPECT(sigismember(&mask, number) == (number == SIGUSR1));
    }
    EXPECT(signal(SIGTERM, SIG_DFL) == note_signal && signal(SIGPIPE, SIG_DFL) == note_signal);
}

static void *work_alone(void *unused)
{
    handle = bailiff_open(NULL);
    for (int i = 0; i < 10; i++) {
        do_some_of_everything();
    }
    expect_decision("pwd --greedy", "allow");
    bailiff_close(handle);
    return unused;
}

static void has_threads(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        EXPECT(pthread_create(&threads[i], NULL, work_alone, NULL) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        EXPECT(pthread_join(threads[i], NULL) == 0);
    }
}

static void is_larger_than_the_limit(void)
{
    const size_t size = (size_t)64 * MB;
    char *volatile ballast = malloc(size);
    EXPECT(ballast != NULL);
    memset(ballast, 1, size);
    BailiffReport *report = bailiff_run(handle, REQUEST(.line = "sleep 0.2", .memory_mb = 16));
    EXPECT(report && report->exit_code == 0);
    bailiff_report_free(report);
    free(ballast);
}

static void has_a_file_size_limit(void)
{
    struct rlimit limit;
    EXPECT(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, limit.rlim_max}) == 0);
    EXPECT(!bailiff_run(handle, REQUEST(.line = "true")) && *bailiff_error(handle));
    EXPECT(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    expect_run("true", "", 0);
}

static size_t call_often(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        do_some_of_everything();
        expect_decision("git commit -m x", "ask");
        for (int i = 0; i < 50; i++) {
            BailiffReport *first = NULL;
            EXPECT(bailiff_pending(handle, &first) && !first);
            EXPECT(!bailiff_check(handle, REQUEST(.line = "ls", .workspace = "missing")));
        }
    }
    return mallinfo2().uordblks;
}

static void lives_long(void)
{
    const size_t before = call_often(2);
    EXPECT(call_often(20) <= before);
}

static void runs_out_of_memory(void)
{
    int failures = 0;
    excused_descriptors = 1; /* a file that is being read just then stays open */
    expect_run("true", "", 0);
    for (long nth = 0, left = -1; left < 0; nth += 1 + nth / 32) {
        allocations_left = nth;
        BailiffReport *report = bailiff_run(handle, REQUEST(.line = "echo hello"));
        left = allocations_left;
        allocations_left = -1;
        failures += !report;
        EXPECT(report || *bailiff_error(handle));
        bailiff_report_free(report);
    }
    EXPECT(failures > 0);
    expect_run("echo again", "again\n", 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } SCENES[] = {
        {"plain", do_some_of_everything},
        {"ignores_sigchld", ignores_sigchld},
        {"children", has_children_of_its_own},
        {"signals", handles_signals},
        {"threads", has_threads},
        {"large", is_larger_than_the_limit},
        {"file_limit", has_a_file_size_limit},
        {"long_life", lives_long},
        {"no_memory", runs_out_of_memory},
    };
    for (size_t i = 0; argc == 2 && i < sizeof SCENES / sizeof *SCENES; i++) {
        if (same(argv[1], SCENES[i].name)) {
            const int descriptors = count_descriptors();
            handle = bailiff_open(NULL);
            SCENES[i].play();
            EXPECT(count_descriptors() >= descriptors);
            EXPECT(count_descriptors() <= descriptors + excused_descriptors);
            EXPECT(!has_children());
            bailiff_close(handle);
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
