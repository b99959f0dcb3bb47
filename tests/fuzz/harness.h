/* What the fuzz targets share: libFuzzer's entry, and a scratch home with a repository in it.
 * A target defines the two functions below. Nothing in an input is ever run. */
#pragma once

#include "engine/base/text.h"
#include "engine/workspace/workspace.h"

typedef struct {
    Host host;
    Workspace workspace;
} Scratch;

/* Called once. Returns what each fuzz_one() is given, in an arena that lasts. */
void *fuzz_prepare(Arena *arena, const Scratch *scratch);

/* `arena` is freed afterwards. */
void fuzz_one(Arena *arena, void *prepared, const Text *input);

/* Replaces a file, making its directory. */
void fuzz_write(Arena *arena, const char *path, const Text *content);

_Noreturn void fuzz_fail(const char *what, const char *file, int line);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
