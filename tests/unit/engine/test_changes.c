/* Scans what a real overlay leaves, through a stored preview and its wording. */
#include "engine/store/store.h"
#include "tests/unit/support/support.h"
#include "tui/change_text.h"

#include <stdlib.h>

static int shell(Fixture *fixture, const char *script)
{
    const char *line =
        str_format(fixture->arena, "set -e; umask 022; cd %s; %s", fixture->workspace, script);
    return system(line); /* NOLINT(cert-env33-c): the test's own lines */
}

/* `meanwhile` runs in the real workspace, before the scan. */
static StoredPreview preview_of(Fixture *fixture, const char *setup, const char *script,
                                const char *meanwhile)
{
    Arena *arena = fixture->arena;
    Store *store = store_open(arena, &fixture->host, &fixture->error);
    assert_ok(fixture, store != NULL);
    store_close(store);
    assert_int_equal(shell(fixture, setup), 0);
    StoredPreview preview;
    assert_ok(fixture, preview_store_begin(arena, &fixture->host, 1, fixture->workspace, &preview,
                                           &fixture->error));
    const char *mount = str_format(
        arena, "mount -t overlay -o userxattr,lowerdir=$PWD,upperdir=%s,workdir=%s none $PWD",
        preview.set.files, preview.work);
    if (shell(fixture, str_format(arena, "unshare -Urm %s", mount)) != 0) {
        print_message("this machine has no unprivileged overlays\n");
        skip();
    }
    const char *file =
        fixture_write(fixture, "~/script", str_format(arena, "%s; cd $PWD; %s", mount, script));
    assert_int_equal(
        shell(fixture, str_format(arena, "unshare -Urm bash -e %s; %s", file, meanwhile)), 0);
    text_add_bytes(&preview.out, "a\0\x1b\n", 4);
    text_add(&preview.err, "one\ntwo");
    preview.exit_code = 3;
    assert_ok(fixture,
              preview_store_seal(arena, fixture_places(fixture), &preview, &fixture->error));
    assert_ok(fixture, preview_store_load(arena, &fixture->host, 1, &preview, &fixture->error));
    return preview;
}

static const char *joined(Arena *arena, const ShownLines *lines)
{
    Text text = text_new(arena);
    for (size_t i = 0; i < lines->count; i++) {
        text_addf(&text, "%s\n", lines->items[i].text);
    }
    return text_string(&text);
}

static const char *list_of(Fixture *fixture, const char *setup, const char *script,
                           const char *meanwhile)
{
    const StoredPreview preview = preview_of(fixture, setup, script, meanwhile);
    ShownLines lines = {0};
    change_text_list(fixture->arena, &preview.set, &lines);
    return joined(fixture->arena, &lines);
}

static void directories_give_their_real_differences(void **state)
{
    assert_string_equal(list_of(*state,
                                "mkdir -p again/in d old; for f in again/in/gone again/in/same d/x "
                                "f old/y t; do echo 1 >$f; done",
                                "rm -r again d f; mkdir -p again/in f; echo 1 >again/in/same; ln "
                                "-s old d; mv old new; touch t",
                                ":"),
                        "deleted   again/in/gone  +0 -1\n"
                        "modified  d  directory replaced by symlink to old\n"
                        "deleted   d/x  +0 -1\n"
                        "modified  f/  +0 -1, file replaced by directory\n"
                        "added     new/  directory\n"
                        "added     new/y  +1 -0\n"
                        "deleted   old/  directory\n"
                        "deleted   old/y  +0 -1\n");
}

static void modes_and_odd_entries_are_named(void **state)
{
    assert_string_equal(
        list_of(
            *state, "chmod 755 .; echo 1 >s",
            "chmod 750 .; chmod 4755 s; mkdir z; echo >z/a; ln z/a z/b; chmod 0 z/a z; mkfifo p; "
            "touch -- $'-\\n\\xff' .git/index .git/config; truncate -s 1T sparse; seq 500000 >long",
            ":"),
        "modified  ./  directory, mode 755 -> 750\n"
        "added     -\\n\\xff  empty\n"
        "added     .git/config  protected name, empty\n"
        "added     long  too large to compare, 3388895 bytes\n"
        "added     p  FIFO\n"
        "modified  s  mode 644 -> 4755 setuid\n"
        "added     sparse  binary, 1099511627776 bytes\n"
        "added     z/  directory, mode 000\n"
        "added     z/a  +1 -0, mode 000\n"
        "added     z/b  +1 -0, mode 000\n"
        ".git: 1 added\n");
}

static void paths_may_exceed_path_max(void **state)
{
    const StoredPreview preview = preview_of(
        *state, ":", "n=$(printf %0200d 0); for i in {1..25}; do mkdir $n; cd $n; done; echo >f",
        ":");
    assert_int_equal(preview.set.changes.count, 26);
    assert_int_equal(preview.set.changes.items[25].lines_added, 1);
}

static void changes_during_the_run_are_stale(void **state)
{
    assert_string_equal(
        list_of(*state, "touch a b c", "for f in a b c d; do echo >>$f; done", "echo 2 >a; rm b"),
        "modified  a  conflict: changed during the preview, +1 -1\n"
        "added     b  conflict: changed during the preview, +1 -0\n"
        "modified  c  +1 -0\n"
        "added     d  +1 -0\n");
}

static void text_is_escaped_and_secrets_stay_closed(void **state)
{
    Fixture *fixture = *state;
    const StoredPreview preview = preview_of(fixture, "echo hidden >.env; echo old >a",
                                             "rm .env; printf '\\e[2J\\r' >a", ":");
    ShownLines lines = {0};
    change_text_output(fixture->arena, &preview, 1, &lines);
    change_text_diff(fixture->arena, &preview.set, changes_find(&preview.set, ".env"), &lines);
    change_text_diff(fixture->arena, &preview.set, changes_find(&preview.set, "a"), &lines);
    assert_string_equal(
        joined(fixture->arena, &lines),
        "stdout\n  a\\x00\\x1b\nstderr, last 1 of 2 lines\n  two\n"
        "--- a/.env\n+++ /dev/null\nprotected name\nsensitive: content not shown\n"
        "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+\\x1b[2J\\r\n\\ No newline at end of file\n");
    fixture_write(fixture, "a", "other\n");
    change_text_diff(fixture->arena, &preview.set, changes_find(&preview.set, "a"), &lines);
    assert_contains(joined(fixture->arena, &lines), "a has changed since the preview");
}

static void check_refused(Fixture *fixture, const char *edit, int64_t id, const char *why)
{
    StoredPreview preview;
    assert_int_equal(shell(fixture, str_format(fixture->arena, "cd %s/previews; %s",
                                               fixture->host.state_directory, edit)),
                     0);
    assert_true(preview_store_prune(fixture->arena, &fixture->host, 0, &fixture->error));
    assert_false(preview_store_load(fixture->arena, &fixture->host, id, &preview, &fixture->error));
    assert_contains(fixture->error.message, why);
}

static void altered_old_and_oversized_previews_are_refused(void **state)
{
    assert_int_equal(preview_of(*state, ":", "touch a", ":").exit_code, 3);
    check_refused(*state, "cp -r 1 2", 2, "altered");
    check_refused(*state, "sed -i s/two/six/ 1/manifest", 1, "altered");
    check_refused(*state, "sed -i 1s/^1/2/ 1/manifest", 1, "newer");
    check_refused(*state, "mkdir 3", 3, "not finished");
    check_refused(*state, "touch -d '8 days ago' 1", 1, "no longer kept");
    check_refused(*state, "echo 1 9999999999 x >2/manifest", 2, "no longer kept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(directories_give_their_real_differences),
        FIXTURE_TEST(modes_and_odd_entries_are_named),
        FIXTURE_TEST(paths_may_exceed_path_max),
        FIXTURE_TEST(changes_during_the_run_are_stale),
        FIXTURE_TEST(text_is_escaped_and_secrets_stay_closed),
        FIXTURE_TEST(altered_old_and_oversized_previews_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
