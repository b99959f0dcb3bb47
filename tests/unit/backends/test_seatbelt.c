/* Nothing here runs Seatbelt. The profile is compared with those in golden/, which
 * BAILIFF_UPDATE_GOLDEN=1 rewrites, and the launch goes to a script in sandbox-exec's place. */
#include "tests/unit/support/support.h"

#include "backends/seatbelt/backend.h"
#include "backends/seatbelt/profile.h"
#include "backends/seatbelt/profile_base.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/view/plan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 1 << 20, PATIENCE_MS = 60000 };

static const char HOSTILE[] = "x\"))\n(allow default)\n;\\ $(id) \x1b[2J=\xff";

/* Keeps its arguments, one to a line but for the profile, and runs the command unconfined. */
static const char LAUNCHER[] = "#!/bin/sh\n"
                               "printf %s \"$2\" >\"$0.profile\"; echo \"$1\" >\"$0.words\"\n"
                               "shift 2\n"
                               "while [ \"$1\" != -- ]; do\n"
                               "  printf '%s\\n' \"$1\" >>\"$0.words\"; shift\n"
                               "done\n"
                               "shift; exec \"$@\"\n";

typedef struct {
    Fixture *fixture;
    Capabilities capabilities;
    Text output;
} Case;

static void grant_path(Case *test, CapKind kind, const char *path)
{
    Arena *arena = test->fixture->arena;
    capset_add(arena, &test->capabilities.access, kind,
               path_normalise(arena, fixture_path(test->fixture, path)));
}

static void grant(Case *test, CapKind kind, const char *value)
{
    capset_add(test->fixture->arena, &test->capabilities.access, kind, value);
}

static RunSpec spec_of(Case *test)
{
    Fixture *fixture = test->fixture;
    Places *places = fixture_places(fixture);
    places->private_tmp = false;
    places->caches = STRINGS(fixture->arena, fixture_path(fixture, "~/.cache"));
    const char *state = fixture->host.state_directory;
    return (RunSpec){.places = places,
                     .capabilities = &test->capabilities,
                     .environment = STRINGS(fixture->arena, "PATH=/usr/bin:/bin"),
                     .session_tmp = path_join(fixture->arena, state, "tmp/session"),
                     .workspace_cache = path_join(fixture->arena, state, "cache/workspace"),
                     .input = -1,
                     .output = -1,
                     .errors = -1};
}

/* The system's directories differ between machines, so these stand in for them. */
static Profile profile_of(Case *test)
{
    static const char *const SYSTEM[] = {"/etc", "/etcetera", "/tmp/file", "/usr", "/var/lib/x"};
    Fixture *fixture = test->fixture;
    const RunSpec spec = spec_of(test);
    FsView planned;
    assert_ok(fixture, view_plan(fixture->arena, &spec, &planned, &fixture->error));
    FsView view = {0};
    for (size_t i = 0; i < COUNT_OF(SYSTEM); i++) {
        view_put(fixture->arena, &view,
                 (ViewEntry){SYSTEM[i], SYSTEM[i], VIEW_READ, ORIGIN_HOST, CAUSE_AMBIENT,
                             SHAPE_DIRECTORY, NULL});
    }
    for (size_t i = 0; i < planned.entries.count; i++) {
        if (path_within(fixture->root, planned.entries.items[i].path)) {
            view_put(fixture->arena, &view, planned.entries.items[i]);
        }
    }
    Profile profile;
    assert_ok(fixture, profile_make(fixture->arena, &spec, &view, "localhost:3128", &profile,
                                    &fixture->error));
    return profile;
}

static const char *read_whole(Fixture *fixture, const char *path)
{
    Text content = text_new(fixture->arena);
    assert_ok(fixture, file_read(path, LARGEST_FILE, &content, &fixture->error));
    return text_string(&content);
}

static void assert_golden_text(Fixture *fixture, const char *name, const char *made)
{
    Arena *arena = fixture->arena;
    const char *path = str_format(arena, "%s/seatbelt-%s.sb", GOLDEN_DIRECTORY, name);
    if (getenv("BAILIFF_UPDATE_GOLDEN") != NULL) {
        Text content = text_new(arena);
        text_add(&content, made);
        assert_ok(fixture, file_replace(arena, path, &content, &fixture->error));
    }
    assert_string_equal(made, read_whole(fixture, path));
}

/* The common beginning has a golden file of its own. */
static void assert_golden(Case *test, const char *name)
{
    Fixture *fixture = test->fixture;
    Profile profile = profile_of(test);
    for (size_t i = 0; i < profile.parameters.count; i++) {
        const char *parameter = profile.parameters.items[i];
        const char *root = strstr(parameter, fixture->root);
        if (root != NULL) {
            profile.parameters.items[i] =
                str_format(fixture->arena, "%.*s=/ROOT%s", (int)strcspn(parameter, "="), parameter,
                           root + strlen(fixture->root));
        }
    }
    const char *shown = profile_show(fixture->arena, &profile);
    assert_true(str_starts_with(shown, PROFILE_BASE));
    assert_golden_text(fixture, name, shown + strlen(PROFILE_BASE));
}

static void test_every_profile_denies_by_default(void **state)
{
    assert_true(str_starts_with(PROFILE_BASE, "(version 1)\n(deny default)\n"));
    assert_null(strstr(PROFILE_BASE, "network"));
    assert_golden_text(*state, "base", PROFILE_BASE);
}

static void test_reading_without_fork(void **state)
{
    Case test = {.fixture = *state};
    fixture_write(test.fixture, ".env", "KEY=1");
    grant_path(&test, CAP_READ, ".");
    assert_golden(&test, "read-only");
}

static void test_guarded_paths_inside_a_writable_home(void **state)
{
    Case test = {.fixture = *state, .capabilities.may_fork = true};
    const char *const files[] = {".env",         ".claude/settings.json", ".git/config",
                                 ".git/hooks/x", "~/.config/gh/hosts",    "~/.ssh/known_hosts",
                                 "~/.zshrc"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        fixture_write(test.fixture, files[i], "");
    }
    grant_path(&test, CAP_WRITE, "~/");
    grant_path(&test, CAP_WRITE, ".git");
    grant_path(&test, CAP_READ, "~/.ssh/known_hosts");
    assert_golden(&test, "guarded");
}

static void test_hosts_ports_and_sockets(void **state)
{
    Case test = {.fixture = *state, .capabilities.may_fork = true};
    grant(&test, CAP_NET, "api.example.test:443");
    grant(&test, CAP_NET, "*.example.test");
    grant(&test, CAP_NET, "192.0.2.1:22");
    grant(&test, CAP_NET, "[::1]:5432");
    grant(&test, CAP_LISTEN, "8080");
    grant_path(&test, CAP_SOCKET, "~/agent.sock");
    assert_golden(&test, "network");
}

static void test_hostile_paths_stay_out_of_the_text(void **state)
{
    Case test = {.fixture = *state};
    Arena *arena = test.fixture->arena;
    fixture_write(test.fixture, str_format(arena, "~/%s/.claude", HOSTILE), "");
    grant_path(&test, CAP_WRITE, str_format(arena, "~/%s", HOSTILE));
    grant_path(&test, CAP_WRITE, "~/new \"directory\"/-Dfile");
    grant_path(&test, CAP_SOCKET, str_format(arena, "~/%s.sock", HOSTILE));
    const Profile profile = profile_of(&test);
    assert_null(strstr(text_string(&profile.text), "allow default"));
    assert_null(strstr(text_string(&profile.text), test.fixture->root));
    assert_contains(strings_join(arena, &profile.parameters, " "), HOSTILE);
    assert_golden(&test, "hostile");
}

static void test_hostile_host_names_are_refused(void **state)
{
    const char *const names[] = {"a\"))(allow default", "a b", "a\n", "a;b", "a*b", "\xc3\xa9", ""};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Case test = {.fixture = *state};
        grant(&test, CAP_NET, names[i]);
        const RunSpec spec = spec_of(&test);
        Error *error = &test.fixture->error;
        assert_false(
            SEATBELT_BACKEND.admits(test.fixture->arena, spec.places, spec.capabilities, error));
        assert_null(SEATBELT_BACKEND.profile(test.fixture->arena, &spec, error));
        assert_contains(error->message, "cannot grant the host");
    }
}

static void keep_output(void *context, Stream stream, const char *bytes, size_t length)
{
    (void)stream;
    text_add_bytes(context, bytes, length);
}

static RunResult launch(Case *test, const char *script, Strings argv)
{
    Fixture *fixture = test->fixture;
    const char *launcher = fixture_write(fixture, "~/launcher", script);
    assert_int_equal(chmod(launcher, S_IRWXU), 0);
    test->capabilities.timeout_ms = PATIENCE_MS;
    test->output = text_new(fixture->arena);
    RunSpec spec = spec_of(test);
    spec.argv = argv;
    const RunHooks hooks = {.context = &test->output, .output = keep_output};
    return seatbelt_run(fixture->arena, launcher, &spec, &hooks, &fixture->error);
}

static const char *launched_with(Case *test, const char *part)
{
    Fixture *fixture = test->fixture;
    return read_whole(fixture,
                      fixture_path(fixture, str_format(fixture->arena, "~/launcher.%s", part)));
}

static void test_the_launch_passes_words_and_parameters_unchanged(void **state)
{
    Case test = {.fixture = *state};
    Arena *arena = test.fixture->arena;
    const char *file = fixture_write(test.fixture, str_format(arena, "~/%s", HOSTILE), "");
    grant(&test, CAP_READ, file);
    const RunResult result = launch(&test, LAUNCHER, STRINGS(arena, "printf", "%s|", HOSTILE, ""));
    assert_int_equal(result.end, RUN_EXITED);
    assert_string_equal(text_string(&test.output), str_format(arena, "%s||", HOSTILE));
    assert_true(str_starts_with(launched_with(&test, "profile"), PROFILE_BASE));
    assert_true(str_starts_with(launched_with(&test, "words"), "-p\n-DPATH_0=/"));
    assert_contains(launched_with(&test, "words"), str_format(arena, "%s\n", file));
}

static void test_only_a_host_grant_brings_the_proxy(void **state)
{
    Case test = {.fixture = *state};
    Arena *arena = test.fixture->arena;
    launch(&test, LAUNCHER, STRINGS(arena, "env"));
    assert_contains(text_string(&test.output),
                    str_format(arena, "TMPDIR=%s\n", spec_of(&test).session_tmp));
    assert_null(strstr(text_string(&test.output), "PROXY"));
    assert_null(strstr(launched_with(&test, "profile"), "(allow network"));

    grant(&test, CAP_NET, "api.example.test");
    launch(&test, LAUNCHER, STRINGS(arena, "printenv", "HTTPS_PROXY"));
    assert_contains(text_string(&test.output), "@127.0.0.1:");
    const char *port = strrchr(text_string(&test.output), ':');
    assert_contains(launched_with(&test, "words"), str_format(arena, "-DPROXY=localhost%s", port));
}

static void test_only_the_launchers_own_failures_are_bailiffs(void **state)
{
    const struct {
        int status;
        const char *message;
    } failures[] = {{65, "cannot compile the Seatbelt profile: no good"},
                    {71, "cannot apply the Seatbelt profile: no good"}};
    Case test = {.fixture = *state};
    Arena *arena = test.fixture->arena;
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        const char *line = str_format(arena, "echo no good >&2; exit %d", failures[i].status);
        const char *broken = str_format(arena, "#!/bin/sh\n%s\n", line);
        assert_int_equal(launch(&test, broken, STRINGS(arena, "true")).end, RUN_FAILED);
        assert_string_equal(test.fixture->error.message, failures[i].message);

        const RunResult own = launch(&test, LAUNCHER, STRINGS(arena, "sh", "-c", line));
        assert_int_equal(own.end, RUN_EXITED);
        assert_int_equal(own.exit_code, failures[i].status);
    }
    assert_int_equal(launch(&test, LAUNCHER, STRINGS(arena, "-no-such-program")).exit_code, 127);
}

static void test_a_new_protected_name_is_moved_aside(void **state)
{
    Case test = {.fixture = *state};
    grant_path(&test, CAP_WRITE, ".");
    const RunResult result =
        launch(&test, LAUNCHER, STRINGS(test.fixture->arena, "mkdir", ".claude"));
    assert_int_equal(result.exit_code, 0);
    assert_false(file_exists(fixture_path(test.fixture, ".claude")));
    assert_contains(strings_join(test.fixture->arena, &result.notes, " "), ".claude");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(test_every_profile_denies_by_default),
        FIXTURE_TEST(test_reading_without_fork),
        FIXTURE_TEST(test_guarded_paths_inside_a_writable_home),
        FIXTURE_TEST(test_hosts_ports_and_sockets),
        FIXTURE_TEST(test_hostile_paths_stay_out_of_the_text),
        FIXTURE_TEST(test_hostile_host_names_are_refused),
        FIXTURE_TEST(test_the_launch_passes_words_and_parameters_unchanged),
        FIXTURE_TEST(test_only_a_host_grant_brings_the_proxy),
        FIXTURE_TEST(test_only_the_launchers_own_failures_are_bailiffs),
        FIXTURE_TEST(test_a_new_protected_name_is_moved_aside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
