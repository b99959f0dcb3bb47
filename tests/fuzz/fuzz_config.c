/* Bytes as YAML: through the reader, then as the owner's config, a workspace's, and a catalogue. */
#include "engine/base/path.h"
#include "engine/formats/doc.h"
#include "engine/risk/analysis.h"
#include "tests/fuzz/harness.h"

#include <string.h>

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    Scratch *copy = ARENA_NEW(arena, Scratch);
    *copy = *scratch;
    return copy;
}

/* Follows every offset in the document. Returns the number of nodes. */
static size_t check_node(const DocNode *node, size_t depth)
{
    REQUIRE(depth <= DOC_MAX_DEPTH);
    REQUIRE((doc_kind(node) == DOC_SCALAR) == (doc_text(node) != NULL));
    REQUIRE(!doc_text(node) || strlen(doc_text(node)) <= DOC_MAX_BYTES);
    size_t nodes = 1;
    for (size_t i = 0; i < doc_count(node); i++) {
        const DocNode *child = doc_at(node, i);
        REQUIRE(doc_kind(node) != DOC_MAP || doc_get(node, doc_key(child)) == child);
        nodes += check_node(child, depth + 1);
    }
    return nodes;
}

static bool explained(bool succeeded, Error *error)
{
    REQUIRE(succeeded || error->message[0]);
    error->message[0] = '\0';
    return succeeded;
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    const Scratch *scratch = prepared;
    const Host *host = &scratch->host;
    Error error = {0};
    const DocNode *root = doc_parse(arena, "input", text_string(input), input->length, &error);
    if (!explained(root != NULL, &error)) {
        return;
    }
    REQUIRE(check_node(root, 0) <= DOC_MAX_NODES);

    fuzz_write(arena, path_join(arena, host->config_directory, "config.yaml"), input);
    fuzz_write(arena, path_join(arena, host->config_directory, "catalogue.yaml"), input);
    fuzz_write(arena, path_join(arena, scratch->workspace.root, ".bailiff.yaml"), input);
    Config config;
    if (explained(config_load(arena, host, &config, &error), &error)) {
        const Places *places = places_new(arena, host, &scratch->workspace, &config, NULL);
        REQUIRE(places_classify(places, host->state_directory, false) == PLACE_OWN);
    }
    if (explained(config_load_workspace(arena, scratch->workspace.root, &config, &error), &error)) {
        REQUIRE(!config.allowed_paths.count && !config.allowed_hosts.count);
        REQUIRE(!config.allowed_variables.count && !config.never_sandbox.count);
    }
    explained(catalogue_open(arena, host, &error) != NULL, &error);
}
