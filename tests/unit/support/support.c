#include "tests/unit/support/support.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

void skip_unless_ci(const char *file, int line)
{
    const char *ci = getenv("CI");
    if (ci && str_equal(ci, "true")) {
        print_error("unexpected skip\n");
        _fail(file, line);
    }
    _skip(file, line);
}

void check_contains(const char *haystack, const char *needle, const char *file, int line)
{
    if (!haystack || !strstr(haystack, needle)) {
        print_error("\"%s\" does not contain \"%s\"\n", haystack ? haystack : "(null)", needle);
        _fail(file, line);
    }
}

void check_ok(bool succeeded, const Error *error, const char *file, int line)
{
    if (!succeeded) {
        print_error("failed: %s\n", error->message);
        _fail(file, line);
    }
}

int fixture_setup(void **state)
{
    Arena *arena = arena_new();
    assert_non_null(arena);
    Fixture *fixture = ARENA_NEW(arena, Fixture);
    *state = fixture;
    fixture->arena = arena;

    /* Not under /tmp, which has a meaning of its own in a sandbox. */
    char *root = str_copy(arena, "/var/tmp/bailiff-unit-XXXXXX");
    assert_non_null(mkdtemp(root));
    fixture->root = path_resolve(arena, root);
    fixture->home = path_join(arena, fixture->root, "home");
    fixture->workspace = path_join(arena, fixture->home, "project");
    fixture->outside = path_join(arena, fixture->root, "outside");
    assert_ok(fixture, directory_make(arena, fixture->outside, &fixture->error));
    fixture_write(fixture, ".git/HEAD", "ref: refs/heads/main\n");

    const Strings environment =
        STRINGS(arena, "PATH=/usr/bin:/bin", str_format(arena, "HOME=%s", fixture->home),
                str_format(arena, "BAILIFF_HOME=%s/bailiff", fixture->root));
    assert_ok(fixture, host_describe(arena, &environment, fixture->workspace, &fixture->host,
                                     &fixture->error));
    return 0;
}

int fixture_teardown(void **state)
{
    Fixture *fixture = *state;
    assert_ok(fixture, tree_remove(fixture->root, &fixture->error));
    arena_free(fixture->arena);
    return 0;
}

const char *fixture_path(Fixture *fixture, const char *path)
{
    Arena *arena = fixture->arena;
    return path_join(arena, fixture->workspace, path_expand_home(arena, fixture->home, path));
}

const char *fixture_write(Fixture *fixture, const char *path, const char *content)
{
    Arena *arena = fixture->arena;
    const char *absolute = fixture_path(fixture, path);
    assert_ok(fixture, directory_make(arena, path_parent(arena, absolute), &fixture->error));
    AUTO_CLOSE int fd = open(absolute, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, PRIVATE_FILE_MODE);
    assert_true(fd_write_all(fd, content, strlen(content)));
    return absolute;
}

void fixture_configure(Fixture *fixture, const char *yaml)
{
    fixture_write(fixture, path_join(fixture->arena, fixture->host.config_directory, "config.yaml"),
                  yaml);
}

const Config *fixture_config(Fixture *fixture)
{
    Config *config = ARENA_NEW(fixture->arena, Config);
    assert_ok(fixture, config_load(fixture->arena, &fixture->host, config, &fixture->error));
    return config;
}

Places *fixture_places(Fixture *fixture)
{
    Workspace workspace;
    assert_ok(fixture,
              workspace_find(fixture->arena, &fixture->host, NULL, &workspace, &fixture->error));
    return places_new(fixture->arena, &fixture->host, &workspace, fixture_config(fixture), NULL);
}
