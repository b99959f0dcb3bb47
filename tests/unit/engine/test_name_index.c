#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/name_index.h"
#include "engine/workspace/name_index_file.h"
#include "tests/unit/support/support.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const NameIndex *open_index(Fixture *fixture)
{
    const NameIndex *index = places_name_index(fixture_places(fixture), &fixture->error);
    assert_ok(fixture, index != NULL);
    return index;
}

static const char *found(Fixture *fixture, const char *globs)
{
    const Strings patterns = strings_split(fixture->arena, globs, ' ');
    Strings paths = name_index_find(fixture->arena, open_index(fixture), &patterns);
    for (size_t i = 0; i < paths.count; i++) {
        paths.items[i] = path_below(fixture->workspace, paths.items[i]);
    }
    return strings_join(fixture->arena, &paths, " ");
}

static void names_are_found_at_any_depth(void **state)
{
    static const char *const FILES[] = {
        "a.pem",         "a/b/c/.hidden.pem",    "a/b/.git/x.pem", "a-b/.git",  "a/pem",
        "a/b/id_rsa.gz", "node_modules/p/x.pem", "t/CACHEDIR.TAG", "t/key.pem", "big/x.pem"};
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        fixture_write(fixture, FILES[i], "");
    }
    assert_int_equal(symlink("a", fixture_path(fixture, "link")), 0);
    fixture_configure(fixture, "paths: {unsearched: big}");
    assert_string_equal(found(fixture, "*.pem"), "a.pem a/b/c/.hidden.pem t/key.pem");
    assert_string_equal(found(fixture, ".git node_modules"), ".git node_modules a/b/.git a-b/.git");
    assert_string_equal(found(fixture, "*_r[s]a* pe?"), "a/pem a/b/id_rsa.gz");
}

/* Leaves a saved copy in which every directory is old enough to be trusted. */
static const char *save_copy(Fixture *fixture)
{
    for (int i = 0; i < 100; i++) {
        fixture_write(fixture, str_format(fixture->arena, "d%d/e/file", i % 2 ? i : -i), "");
    }
    fixture_configure(fixture, "");
    assert_int_equal(usleep(2100 * 1000), 0);
    assert_string_equal(found(fixture, "*.pem"), "");
    const char *directory = name_index_directory(fixture->arena, &fixture->host);
    Strings names = {0};
    assert_ok(fixture, directory_list(fixture->arena, directory, &names, &fixture->error));
    assert_int_equal(names.count, 1);
    return path_join(fixture->arena, directory, names.items[0]);
}

static void the_copy_is_used_only_while_it_is_right(void **state)
{
    Fixture *fixture = *state;
    const char *file = save_copy(fixture);

    /* A name that only the copy has shows that an unchanged directory is not listed again. */
    Listings listings = name_index_file_read(fixture->arena, file);
    Listing *last = &listings.items[listings.count - 1];
    last->names = "fonly.pem";
    last->names_size = sizeof "fonly.pem";
    name_index_file_write(fixture->arena, file, &listings);
    assert_string_equal(found(fixture, "*.pem"), "d99/e/only.pem");

    AUTO_CLOSE int fd = open(file, O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(fd, "x", 1, lseek(fd, -6, SEEK_END)), 1);
    assert_string_equal(found(fixture, "*.pem"), "");
    assert_int_equal(name_index_file_read(fixture->arena, file).count, listings.count);

    struct stat before;
    const char *directory = fixture_path(fixture, "d7/e");
    assert_int_equal(stat(directory, &before), 0);
    fixture_write(fixture, "d7/e/new.pem", "");
    const struct timespec times[] = {before.st_atim, before.st_mtim};
    assert_int_equal(utimensat(AT_FDCWD, directory, times, 0), 0);
    assert_string_equal(found(fixture, "*.pem"), "d7/e/new.pem");

    /* The directory has only just changed, so a copy saved now must not vouch for it. */
    assert_int_equal(truncate(file, 100), 0);
    assert_string_equal(found(fixture, "*.pem"), "d7/e/new.pem");
    listings = name_index_file_read(fixture->arena, file);
    assert_true(listings.count > 200);
    for (size_t i = 0; i < listings.count; i++) {
        const Listing *listing = &listings.items[i];
        assert_int_equal(listing->stamp.changed_ns == 0, str_equal(listing->path, "d7/e"));
    }
}

static void a_directory_too_deep_to_name_is_unlisted(void **state)
{
    Fixture *fixture = *state;
    Text path = text_new(fixture->arena);
    while (strlen(fixture->workspace) + path.length < PATH_MAX - 2 * NAME_MAX) {
        text_addf(&path, "%0200d/", 0);
    }
    fixture_write(fixture, str_format(fixture->arena, "%sx.pem", text_string(&path)), "");
    assert_int_equal(name_index_unlisted(open_index(fixture))->count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(names_are_found_at_any_depth),
        FIXTURE_TEST(the_copy_is_used_only_while_it_is_right),
        FIXTURE_TEST(a_directory_too_deep_to_name_is_unlisted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
