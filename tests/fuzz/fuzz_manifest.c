/* A tool's manifest and, after a NUL, the owner's presets. */
#include "engine/base/path.h"
#include "engine/manifest/parameters.h"
#include "engine/manifest/template.h"
#include "tests/fuzz/harness.h"

#include <string.h>

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    Host *host = ARENA_NEW(arena, Host);
    *host = scratch->host;
    return host;
}

static void check_placeholders(Arena *arena, const Manifest *manifest, const char *word)
{
    const Strings names = manifest_names(arena, manifest);
    for (Placeholder found; template_split(arena, word, &found); word = found.after) {
        REQUIRE(found.inside);
        REQUIRE(!template_is_name(found.inside) || strings_contain(&names, found.inside));
    }
}

static void check_capabilities(Arena *arena, const Capabilities *capabilities)
{
    REQUIRE(capabilities->timeout_ms > 0 && capabilities->memory_mb > 0);
    REQUIRE(!capabilities->full_access);
    json_auto_t *stored = capabilities_to_json(arena, capabilities);
    const Capabilities read_back = capabilities_from_json(arena, stored);
    json_auto_t *stored_again = capabilities_to_json(arena, &read_back);
    REQUIRE(json_equal(stored, stored_again));
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    const Host *host = prepared;
    const char *path = path_join(arena, host->cwd, "tool.yaml");
    const size_t length = strlen(text_string(input));
    Text source = text_new(arena);
    Text presets = text_new(arena);
    text_add(&source, text_string(input));
    if (length < input->length) {
        text_add_bytes(&presets, input->bytes + length + 1, input->length - length - 1);
    }
    fuzz_write(arena, path, &source);
    fuzz_write(arena, path_join(arena, host->config_directory, "presets.yaml"), &presets);

    Manifest manifest;
    Error error = {0};
    if (!manifest_load(arena, host, path, &manifest, &error)) {
        REQUIRE(strstr(error.message, ".yaml"));
        return;
    }
    REQUIRE(manifest_is_name(manifest.name));
    REQUIRE(manifest.script_word < manifest.command.count);
    for (size_t i = 0; i < manifest.code_words.count; i++) {
        REQUIRE(manifest.code_words.items[i] < manifest.command.count);
    }
    for (size_t i = 0; i < manifest.command.count; i++) {
        check_placeholders(arena, &manifest, manifest.command.items[i]);
    }
    check_capabilities(arena, &manifest.preset.capabilities);
}
