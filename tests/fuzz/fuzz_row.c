/* The shortcuts for reading and writing a batch's rows must agree with Jansson. */
#include "engine/formats/json.h"
#include "tests/fuzz/harness.h"

#include <string.h>

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    (void)scratch; /* no file is involved */
    return str_copy(arena, "command");
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    const char *key = prepared;
    const char *bytes = text_string(input);
    const char *read = json_flat_string(arena, bytes, input->length, key);
    json_auto_t *row = json_loadb(bytes, input->length, JSON_REJECT_DUPLICATES, NULL);
    REQUIRE(!read || str_equal(read, json_get_string(arena, row, key)));

    Text written = text_new(arena);
    json_write_string(&written, bytes);
    json_auto_t *string = json_new_bytes(arena, bytes, strlen(bytes));
    REQUIRE(str_equal(text_string(&written), json_line(arena, string)));
}
