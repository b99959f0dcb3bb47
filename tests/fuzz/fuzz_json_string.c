/* A string that is written directly must come out as Jansson would write it. */
#include "engine/formats/json.h"
#include "tests/fuzz/harness.h"

#include <string.h>

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    (void)scratch; /* no file is involved */
    return arena;
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    (void)prepared;
    const char *bytes = text_string(input);
    Text written = text_new(arena);
    json_write_string(&written, bytes);
    json_auto_t *string = json_new_bytes(arena, bytes, strlen(bytes));
    REQUIRE(str_equal(text_string(&written), json_line(arena, string)));
}
