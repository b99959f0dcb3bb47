/* What the backends promise the engine, where no command line can ask for it. */
#include "tests/unit/support/support.h"

#include "backends/bubblewrap/backend.h"
#include "backends/common/process/cgroup.h"
#include "backends/landlock/backend.h"
#include "backends/linux/backend.h"
#include "backends/local/backend.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <sys/xattr.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000 };

typedef struct {
    bool refuse;
    int starts;
    Text output;
} Observer;

static const Backend *const BACKENDS[] = {&LOCAL_BACKEND, &LINUX_BACKEND, &LANDLOCK_BACKEND,
                                          &BUBBLEWRAP_BACKEND};

/* The last needs root: in the tests' user namespace, bwrap does not appear to be root's. */
static size_t backend_count(void)
{
    return COUNT_OF(BACKENDS) - (geteuid() == 0 ? 0 : 1);
}

static bool on_starting(void *context, Error *error)
{
    Observer *observer = context;
    observer->starts++;
    return !observer->refuse || error_set(error, "the store is full");
}

static void on_output(void *context, Stream stream, const char *bytes, size_t length)
{
    Observer *observer = context;
    if (stream == STREAM_OUTPUT) {
        text_add_bytes(&observer->output, bytes, length);
    }
}

static RunResult run_python(Fixture *fixture, const Backend *backend, Observer *observer,
                            bool may_fork, const char *source)
{
    Arena *arena = fixture->arena;
    if (!backend->available(arena, &fixture->host, &fixture->error)) {
        print_message("%s: %s\n", backend->name, fixture->error.message);
        skip();
    }
    Capabilities capabilities = {.may_fork = may_fork, .timeout_ms = PATIENCE_MS, .memory_mb = 512};
    capset_add(arena, &capabilities.access, CAP_WRITE, fixture->workspace);
    RunSpec spec = {
        .places = fixture_places(fixture),
        .capabilities = &capabilities,
        .argv = STRINGS(arena, "python3", "-c", source),
        .environment = STRINGS(arena, "PATH=/usr/bin:/bin"),
        .session_tmp = path_join(arena, fixture->host.state_directory, "tmp"),
        .workspace_cache = path_join(arena, fixture->host.state_directory, "cache"),
        .input = -1,
        .output = -1,
        .errors = -1,
    };
    observer->output = text_new(arena);
    RunHooks hooks = {.context = observer, .starting = on_starting, .output = on_output};
    return backend->execute(arena, &spec, &hooks, &fixture->error);
}

static void nothing_runs_when_the_start_is_refused(void **state)
{
    Fixture *fixture = *state;
    for (size_t i = 0; i < backend_count(); i++) {
        const Backend *backend = BACKENDS[i];
        const char *source = str_format(fixture->arena, "open('%s', 'w')", backend->name);
        const char *trace = fixture_path(fixture, backend->name);

        Observer refusing = {.refuse = true};
        assert_int_equal(run_python(fixture, backend, &refusing, true, source).end, RUN_FAILED);
        assert_string_equal(fixture->error.message, "the store is full");
        assert_false(file_exists(trace));

        Observer willing = {0};
        assert_int_equal(run_python(fixture, backend, &willing, true, source).end, RUN_EXITED);
        assert_int_equal(willing.starts, 1);
        assert_true(file_exists(trace));
    }
}

static void without_fork_threads_still_work(void **state)
{
    static const char SOURCE[] = "import os, subprocess, threading\n"
                                 "thread = threading.Thread(target=print, args=['thread'])\n"
                                 "thread.start(); thread.join()\n"
                                 "for start in (lambda: os.fork() or os._exit(0),\n"
                                 "              lambda: subprocess.run('true'),\n"
                                 "              lambda: os.posix_spawnp('true', ['true'], {})):\n"
                                 "    try: start(); print('process')\n"
                                 "    except PermissionError: pass\n";
    for (size_t i = 0; i < backend_count(); i++) {
        const Backend *backend = BACKENDS[i];
        if (backend->strength == 0) {
            continue;
        }
        Observer observer = {0};
        assert_int_equal(run_python(*state, backend, &observer, false, SOURCE).exit_code, 0);
        assert_string_equal(text_string(&observer.output), "thread\n");
        assert_int_equal(run_python(*state, backend, &observer, true, SOURCE).exit_code, 0);
        assert_string_equal(text_string(&observer.output), "thread\nprocess\nprocess\nprocess\n");
    }
}

static void only_a_delegated_cgroup_is_used(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    const char *tree = fixture->workspace;
    const char *slice = fixture_path(fixture, "slice");
    fixture_write(fixture, "slice/free/memory.max", "max\n");
    fixture_write(fixture, "slice/limited/memory.max", "1048576\n");
    if (geteuid() == 0) {
        assert_null(cgroup_delegated_parent(arena, tree, "0::/slice/free\n"));
        if (setxattr(slice, "user.delegate", "1", 1, 0) != 0) {
            print_message("this filesystem has no extended attributes\n");
            skip();
        }
    }
    assert_string_equal(cgroup_delegated_parent(arena, tree, "0::/slice/free\n"), slice);
    assert_null(cgroup_delegated_parent(arena, tree, "0::/slice/limited\n"));
    assert_null(cgroup_delegated_parent(arena, tree, "0::/\n"));
    assert_null(cgroup_delegated_parent(arena, tree, "4:memory:/slice/free\n0::/slice/free\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(nothing_runs_when_the_start_is_refused),
        FIXTURE_TEST(without_fork_threads_still_work),
        FIXTURE_TEST(only_a_delegated_cgroup_is_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
