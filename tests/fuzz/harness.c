#include "tests/fuzz/harness.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <stdio.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static Arena *lasting;
static char root[] = "/var/tmp/bailiff-fuzz-XXXXXX";

void fuzz_fail(const char *what, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, what); /* last words */
    abort();
}

void fuzz_write(Arena *arena, const char *path, const Text *content)
{
    Error error;
    REQUIRE(directory_make(arena, path_parent(arena, path), &error));
    /* file_replace() would wait for the disk on every input. */
    FILE *file = fopen(path, "we");
    REQUIRE(file);
    REQUIRE(fwrite(text_string(content), 1, content->length, file) == content->length);
    REQUIRE(fclose(file) == 0);
}

static void remove_scratch(void)
{
    Error error;
    REQUIRE(tree_remove(root, &error));
}

static const Scratch *make_scratch(Arena *arena)
{
    REQUIRE(mkdtemp(root));
    REQUIRE(atexit(remove_scratch) == 0);
    const char *project = str_format(arena, "%s/home/project", root);
    const Strings files = STRINGS(arena, ".git/HEAD", ".env", "src/main.c", "../.ssh/id_rsa");
    for (size_t i = 0; i < files.count; i++) {
        fuzz_write(arena, path_join(arena, project, files.items[i]), &(Text){0});
    }
    const Strings environment =
        STRINGS(arena, str_format(arena, "HOME=%s/home", root), "PATH=/usr/bin:/bin",
                str_format(arena, "BAILIFF_HOME=%s/bailiff", root), "TOKEN=withheld");
    Scratch *scratch = ARENA_NEW(arena, Scratch);
    Error error;
    REQUIRE(host_describe(arena, &environment, project, &scratch->host, &error));
    REQUIRE(workspace_find(arena, &scratch->host, NULL, &scratch->workspace, &error));
    return scratch;
}

/* There is no arena_guard(): running out of memory on an input this small is a finding. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static void *prepared;
    if (!lasting) {
        lasting = arena_new();
        REQUIRE(lasting);
        prepared = fuzz_prepare(lasting, make_scratch(lasting));
    }
    AUTO_ARENA Arena *arena = arena_child(lasting);
    /* Exactly its size, so that reading past the end is seen. */
    const Text input = {arena, str_copy_n(arena, (const char *)bytes, length), length, length + 1};
    fuzz_one(arena, prepared, &input);
    return 0;
}
